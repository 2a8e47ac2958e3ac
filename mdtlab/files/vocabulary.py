"""The words by which teachers label rows and columns, in the languages most often met."""

import re
import unicodedata
from collections.abc import Collection
from functools import lru_cache
from itertools import filterfalse


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[str, ...]:
    """A label's words and numbers, without case, accents or punctuation.

    >>> words("NuméroÉtudiant_2 (%)")
    ('numero', 'etudiant', '2', '%')
    """
    bare = "".join(filterfalse(unicodedata.combining, unicodedata.normalize("NFKD", text)))
    return tuple(re.findall(r"[^\W\d_]+|\d+|[%#]", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", bare).casefold()))


def _set(text: str) -> frozenset[str]:
    return frozenset(words(text))


# What a column holds, by a word of its header. The first role that matches wins.
ROLES = {
    "attempt": _set("attempt try versuch tentative intento tentativa tentativo poging"),
    "date": _set(
        "date datum fecha data time timestamp zeit zeitstempel temps tiempo tijd duration dauer durée started"
        " start end finished completed submitted minutes mins seconds secs hours day month dob created rt"
    ),
    "group": _set(
        "group section class cohort period version form gruppe klasse groupe classe grupo clase turma sección"
        " groep klas gruppo sezione grp sec tutorial condition treatment группа класс 班级"
    ),
    "other": _set(
        "age year semester term gender sex female male school course study major program programme room seat"
        " teacher instructor tutor grader marker rater status state comment comments notes remarks feedback"
        " level gpa zip phone campus country language attendance absences late lateness submission"
        " attempts weight booklet team site ip alter jahr jahrgang geschlecht schule kurs raum année sexe"
        " edad año sexo curso leeftijd jaar geslacht età anno idade ano bemerkung kommentar max maximum"
        " possible"
    ),
    "email": _set("email mail courriel correo"),
    "name": _set(
        "name names surname firstname lastname forename fullname vorname nachname nom prénom nombre apellido"
        " apellidos nome cognome sobrenome naam voornaam achternaam namn navn nimi imię nazwisko jméno имя"
        " фамилия фио 姓名 氏名"
    ),
    "total": _set(
        "total totals tot sum subtotal totalscore score scores points pts marks mark raw correct right solved"
        " nsolved ncorrect summe gesamt gesamtpunkte gesamtpunktzahl punkte punktzahl somme suma soma somma"
        " totale totaal totalt summa puntos pontos punti punten puntaje puntuación poäng celkem razem итого"
        " сумма 总分 合计 合計 grade percent percentage pct perc % note nota voto cijfer prozent pourcentage"
        " porcentaje result ergebnis résultat resultado bewertung calificación final overall average mean avg"
        " rank percentile pass passed wrong incorrect answered scaled theta оценка"
    ),
    "id": _set(
        "id ids sid uid uin pid studentid userid username user login netid student examinee candidate person"
        " participant pupil learner respondent subject matrikel matrikelnummer matrikelnr matricule matrícula"
        " matricola identifiant identifier kennung roll élève étudiant schüler alumno estudiante aluno"
        " studente leerling studentnummer dni 学号"
    ),
    "counter": _set("no nr num number nummer numéro # n row index unnamed code count"),
}
IDENTITY = ("id", "name", "email")  # the roles that say who a row is
SUMS = _set("total tot sum summe gesamt somme suma soma somma totale totaal summa")
# Labels of columns that may well hold 0s, 1s and small counts, and so look like items.
FLAGS = ROLES["group"] | _set(
    "gender sex female male geschlecht sexe sexo geslacht pass passed result status late lateness attendance"
    " absences attempt attempts completed finished submitted wrong incorrect level"
)
MEANS = _set("mean average avg mittelwert durchschnitt moyenne promedio gemiddelde")
_FILLERS = _set("of out the de du first last given family full my quiz exam test address earned s e sis")
_KNOWN = _FILLERS.union(*ROLES.values())

QUESTION = _set(
    "q qn item question frage aufgabe pregunta questão domanda vraag problem task exercise exercice"
)
_OPEN_QUESTION = _set(
    "essay bonus extra proof oral written writing open short long free frq saq practical composition aufsatz"
    " dissertation ensayo rédaction problem task exercise project report explain explanation drawing"
    " diagram calculation derivation listening reading speaking translation coding constructed"
)
ASSESSMENTS = _set("exam test quiz midterm homework hw assignment part teil klausur examen")
ANSWER = _set(
    "answer response resp choice option value selected chosen given antwort réponse respuesta resposta"
)

# What a row holds, by its label.
_ROW_KINDS = {
    "key": _set(
        "key keys answerkey solution solutions lösung lösungen musterlösung schlüssel clé corrigé clave"
        " gabarito sleutel chiave facit answer answers correct"
    ),
    "max": _set(
        "max maxpoints maxscore maximum maximal maximale possible points pts marks weight weights"
        " worth punkte punktzahl höchstpunktzahl barème puntos pontos punti punten out"
    ),
    "summary": SUMS
    | MEANS
    | _set(
        "totals means averages median mode sd stdev std deviation variance min minimum count"
        " difficulty facility discrimination percent percentage % proportion"
        " media subtotal highest lowest number stddev dev stdevp biserial pbis"
    ),
}
_ROW_WORDS = _set(
    "class overall group section period grand item question students of per standard st score available right"
    " value point full perfect top option choice response erreichbare mögliche"
)
_ROW_WORDS = _ROW_WORDS.union(*_ROW_KINDS.values())
_ROW_STARTS = {word[:4] for word in _ROW_WORDS}
# IDs and names that are made of those words: sd4521, key42, Std 7, Max K.
_PERSON = re.compile(
    r"\S*\d\d\S*|(?!key|answer|solution|lösung)\S*\d\S*|(std|number) \d+|(max|min|dev)[ ._][a-z]\.?",
    re.IGNORECASE,
)


# Cells that say "nothing here", in words or as surveys do in numbers, and how an answer was marked.
NO_VALUE = frozenset(
    ["", "-", "--", "–", "—", ".", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "blank", "missing"]
) | _set("absent abs excused abwesend ausente omit omitted")
CODES = frozenset([9, 77, 88, 98, 99, 999, 9999, -7, -8, -9, -77, -88, -98, -99, -999])
MARKED = dict.fromkeys(["correct", "right", "✓", "✔"], 1.0) | dict.fromkeys(
    ["incorrect", "wrong", "✗", "✘"], 0.0
)
TRUTH = dict.fromkeys(["true", "wahr", "vrai", "verdadero"], "TRUE") | dict.fromkeys(
    ["false", "falsch", "faux", "falso"], "FALSE"
)


def mentions(label: str, known: frozenset[str]) -> bool:
    return not known.isdisjoint(words(label))


@lru_cache(maxsize=4096)
def role(header: str) -> str | None:
    """What a column with this header holds, unless it reads like a question.

    >>> [role(header) for header in ["Class ID", "Student No.", "Essay score", "Q3: Name the capital"]]
    ['group', 'id', None, None]
    """
    found = words(header)
    if len(found) > 5 or "?" in header or re.match(r"\D{0,9}\d+[a-z]?[:.)] \w|\d+ ?%$", header):
        return None
    match = next((name for name, known in ROLES.items() if not known.isdisjoint(found)), None)
    return None if match == "total" and is_open_question(header) else match


def is_personal_name(header: str) -> bool:
    """Whether a column holds examinees' own names.

    >>> [is_personal_name(header) for header in ["LastName", "QuizName", "Teacher name"]]
    [True, False, False]
    """
    others = {"quiz", "test", "exam", "assignment", "course", "school", "teacher", "instructor", "file"}
    return role(header) == "name" and others.isdisjoint(words(header))


def is_plain_label(header: str) -> bool:
    """Whether every word is one of a label, as in "Total score" but not in "Group theory"."""
    return all(word in _KNOWN or word.isdigit() for word in words(header))


def is_open_question(header: str) -> bool:
    """Whether a header names an item that is marked by hand, such as "Essay"."""
    return mentions(header, _OPEN_QUESTION)


def is_question_number(text: str) -> bool:
    """Whether a label starts like "Q3" or "Item 3"."""
    found = words(text)
    return len(found) > 1 and found[0] in QUESTION and found[1].isdigit()


def truth_as_points(text: str) -> str:
    points = {"TRUE": "1", "FALSE": "0", "yes": "1", "no": "0"}
    return points.get(TRUTH.get(text.lower(), text.lower()), text)


@lru_cache(maxsize=4096)
def stem(header: str) -> str | None:
    """What numbered headers share: the words before the number."""
    found = words(header)
    return next((" ".join(found[:i]) for i, word in enumerate(found) if word.isdigit()), None)


def row_kind(label: str) -> str | None:
    """ "key", "max" or "summary" for the label of a row that is no examinee's.

    >>> [row_kind(label) for label in ["Answer key", "Points possible", "% correct", "Max Weber"]]
    ['key', 'max', 'summary', None]
    """
    found = {word for word in words(label) if not (word.isdigit() or (len(word) == 1 and word.isalpha()))}
    if not found <= _ROW_WORDS or _PERSON.fullmatch(label):
        return None
    return next((kind for kind in ("summary", "max", "key") if found & _ROW_KINDS[kind]), None)


def row_labels(texts: Collection[str]) -> list[str]:
    """Those of many names or IDs that have a `row_kind`. The first letters rule out nearly all at once."""
    starts = {text[:4] for text in texts if not text.isdigit()}
    starts = {s for s in starts if not s[:1].isdigit() and not _ROW_STARTS.isdisjoint(words(s)[:1])}
    return [text for text in texts if text[:4] in starts and row_kind(text)] if starts else []
