"""The training data of Tables 1 and 2 of Clark and Eyraud (2007)."""

TABLE_1 = [
    "the man who is hungry died.",
    "the man ordered dinner.",
    "the man died.",
    "the man is hungry.",
    "is the man hungry?",
    "the man is ordering dinner.",
]
TABLE_2 = [
    "it rains.",
    "it may rain.",
    "it may have rained.",
    "it may be raining.",
    "it has rained.",
    "it has been raining.",
    "it is raining.",
]
