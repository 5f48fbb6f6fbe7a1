"""The words that mean the same in every log, whatever wrote it. None is a system's own message.

`--matters` adds to the words of trouble, and `--ignore` takes any word out of all these lists.
"""

from functools import cache

# The traits of a word, as bits.
TROUBLE = 1  # never hidden in a slot or a value
GRAVE = 2  # trouble even as a part of a name, as in `CrashLoop`
LEVEL = 4  # nor is this
LABEL = 8  # seldom a name: it takes many to open a slot, and a slot for names refuses it
DATE = 16
UNIT = 32
BEFORE_STATE = 64  # the next word is a label
BEFORE_NAME = 128  # the next word is a name
BEFORE_CODE = 256  # the next number says how something ended, and 0 is good
PREPOSITION = 512
IGNORED = 1024  # always a value
SOURCE = 2048  # by its place in the line: the program or logger that wrote it
COMPOUND = 4096  # by its spelling: only a part of it is grave
HOST = 8192  # by its spelling
BEFORE_LEVEL = 16384  # as a key, its number is a level

_GRAVE = """
    abort aborted aborting alarm assert assertion backoff blocked breach broken cancelled canceled
    corrupt corrupted corruption crash crashed crashes crashing critical damaged deadlock
    deadlocked degraded denied destroyed died disconnected emergency error errored errors evicted
    exceeded exception exceptions exhausted expired fail failed failing fails failure failures
    fatal fault faulted faulty forbidden halted illegal incorrect inconsistent insufficient
    invalid killed leak malformed mismatch missing offline overflow overheated overloaded panic
    panicked refused rejected revoked segfault severe stalled stuck terminated timedout timeout
    traceback unable unauthorized unavailable unexpected unhandled unhealthy unreachable
    unrecoverable unresponsive violation warning warnings
    erreur échec échoué fehler fehlgeschlagen errore fallo fallido erro falha ошибка сбой
    eacces eaddrinuse eagain ebadf ebusy econnaborted econnrefused econnreset edquot eexist
    ehostunreach einval eio emfile enetunreach enoent enomem enospc enotfound eperm epipe erofs
    etimedout
"""
_TROUBLE = """
    bad cannot couldn dead declined down dropped full hung ko locked lost never no nok none not
    absent defunct impossible inactive oom readonly stale stopped suspended unknown wrong
    sigabrt sigbus sigill sigkill sigsegv
    敗 败 错 錯 误 誤 异 異 损 損 拒 未 无 無 不 エラー
"""
CROSSES = "✕✖✗✘❌❗⚠⛔🔴🚨"  # the only marks that are words, and grave ones
_LEVELS = (  # by severity
    "trace debug dbg verbose fine finer finest info inf information informational notice log",
    "w warn wrn warning",
    "e err error severe",
    "f crit critical alert emerg fatal ftl panic",
)
SEVERITY = {word: rank for rank, words in enumerate(_LEVELS) for word in words.split()}
_LABELS = """
    true false yes off up out ok begin start stop end done open close success
    hit miss read write sent delete add remove create update
"""
_DATES = """
    jan feb mar apr may jun jul aug sep sept oct nov dec mon tue wed thu fri sat sun am pm
    january february march april june july august september october november december
    monday tuesday wednesday thursday friday saturday sunday
    utc gmt bst cet cest eet eest wet west est edt cst cdt mst mdt pst pdt aest aedt ist jst msk
"""
_UNITS = "b kb mb gb tb kib mib gib tib k m g ns us µs μs ms s sec secs min mins h eur gbp usd"
_BEFORE_STATE = """
    action became cause description detail err error event is kind level message method mode msg
    now op operation outcome phase reason result severity state status text title type was
"""
_BEFORE_NAME = """
    account client customer database db domain group host hostname id login logname name namespace
    node owner pod queue ruser server table tenant thread topic user username
"""
_PREPOSITIONS = "as at by for from in of on to with"
_BEFORE_CODE = "code errno exit exitcode exited rc returned status statuscode status_code exit_code"
_BEFORE_LEVEL = "level levelno lvl priority severity"


def listed() -> dict[str, int]:
    """The traits of each listed word, which is in lower case."""
    traits: dict[str, int] = {}
    for words, trait in (
        (_GRAVE, GRAVE | TROUBLE),
        (" ".join(CROSSES), GRAVE | TROUBLE),
        (_TROUBLE, TROUBLE),
        (" ".join(word for word in SEVERITY if len(word) > 1), LEVEL),
        (_LABELS, LABEL),
        (_DATES, DATE),
        (_UNITS, UNIT),
        (_BEFORE_STATE, BEFORE_STATE),
        (_BEFORE_NAME, BEFORE_NAME),
        (_BEFORE_CODE, BEFORE_CODE),
        (_BEFORE_LEVEL, BEFORE_LEVEL),
        (_PREPOSITIONS, PREPOSITION),
    ):
        for word in words.split():
            traits[word] = traits.get(word, 0) | trait
    return traits


@cache
def trouble() -> frozenset[str]:
    return frozenset(word for word, traits in listed().items() if traits & TROUBLE)


# The masks of the preset in release 0.1.0, which its states remember: three, then whole tokens.
FIRST_MASKS = (
    "[0-9][0-9A-Za-z_.-]*",
    r"""\?[^\s"'=?]+=[^\s"']*""",
    r"[/\\@]",
    "Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun|AM|PM",
    "January|February|March|April|June|July|August|September|October|November|December",
    "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
    "[ECMP][SD]T|[CEW]ES?T|GMT|BST|AE[SD]T",
    "[kKMGT]i?B|B|[nuµm]s",
    "[a-f]{6,}|[A-F]{6,}|[A-F]{2}|[ac-f][a-f]|b[a-df]",
)
