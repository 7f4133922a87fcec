"""Times this SDK and its peers, interleaved in one run on one browser binary.

To add a contender, subclass `contenders.base.Contender` and give it a line in `contenders.CONTENDERS`.
To add a section, write a function from a `Bench` to Markdown and give it a line in `sections.SECTIONS`.
"""
