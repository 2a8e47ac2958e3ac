"""Reading exams from files, and writing results to them.

`reading.py` runs these stages in order. Each is a module, beside which stand those that it calls.

    cells       bytes become a `Sheet` of text       delimited, workbook
    header      the columns get their names
    layouts     a `Layout` says which are items      platforms/, or reshaping and plain (rows, items, profile)
    blanks      what holds no response is left out
    scoring     cells become points                  answers
    checks      points that look wrong are refused   totals, numbered_options
    assembling  IDs and groups complete the `Exam`   examinees

All stages share `sheet`, `text` (one cell), `vocabulary` (the words of labels), `options` and `keys`.
`typed` has the options as people type them, and `writing` saves results.
"""
