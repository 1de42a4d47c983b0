"""The English that the rules know, as stems."""

import re
from functools import lru_cache
from importlib.resources import files

_SUFFIX = re.compile(
    r"(?:(?<=ic)ally|(?<=\w{4})(?:ly|ments?|ations?|ions?)|(?<=\w{3})(?:ing|ed|es|(?<![su])s))$"
)


def _table(name: str) -> dict[str, list[str]]:
    rows = (row.split("\t") for row in files(__package__).joinpath(name).read_text().splitlines())
    return {key: words.split() for key, words in rows}


_SAME_WORD = {word: usual for usual, words in _table("synonyms.tsv").items() for word in words}


@lru_cache(maxsize=8192)
def stem(word: str) -> str:
    word = _SAME_WORD.get(word, word)
    if not word.isalpha() or word in ("production", "hourly", "nightly", "weekly", "monthly", "yearly"):
        return word
    word = _SUFFIX.sub("", re.sub(r"(?<=\w\w)ie[sd]?$", "y", word))
    word = re.sub(r"(?<=\w\w)([^aeiou])\1$", r"\1", word)
    return re.sub(r"(?<=\w{3})(?:ate|at|e)$", "", word)


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


def _words(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Things of which one is chosen over the others, by kind; and each one's kinds.
MEMBERS = _table("alternatives.tsv")
KINDS: dict[str, frozenset[str]] = {}
for _kind, _members in MEMBERS.items():
    for _member in map(stem, _members):
        KINDS[_member] = KINDS.get(_member, frozenset()) | {_kind}
# "In Python" says where a rule holds, while "in Redis" is the rule.
SETTINGS = frozenset(("programming language", "operating system", "branch", "browser", "shell", "format"))

AUXILIARIES = _words(
    "am is are was were be been being has have had do does did must should shall will would can may could"
)
COPULAS = _words("am is are was were be = : remains stays")
DETERMINERS = _words("a an the my our your his her their its this that these those all any every each some")
SCOPE_PREPOSITIONS = _words(
    "for in on when whenever while during before after within inside under about if across until unless where"
)
OTHER_PREPOSITIONS = _words("to with as at by via into through of from per onto around")
FILLERS = _stems(
    """i we you they it me us them user project repository codebase here there always please just really
    very also too so and or both still again only currently usually generally remember sure ok okay thing
    way going got done ever everyone everything everywhere anywhere anything that which who what than then
    yes well definitely strictly directly ahead back new rule policy convention standard kindly fine good
    acceptable reminder fyi"""
)
NEGATORS = _words("not never no without nobody none neither nor off")
# Verbs and adjectives that deny what they apply to.
DENIALS = _stems(
    """avoid stop quit drop ban forbid forbidden prohibit disallow disable dislike hate deprecate remove
    abandon ditch retire optional skip exclude cancel sell left decommission discontinue unnecessary
    obsolete refrain false bypass gone discourage"""
)
ENDINGS = _stems("stop quit drop abandon ditch retire sell left deprecate remove cancel decommission")
# Their opposites, which add nothing to a plain statement.
AFFIRMATIONS = _stems(
    """allow permit enable require mandatory need include true turn necessary ensure want encourage recommend
    welcome expect"""
)
CHANGES = _stems(
    """switch move migrate change replace upgrade downgrade bump raise lower increase decrease reduce rename
    relocate reschedule update revert extend shorten swap promote cut adopt join become became"""
)
USES = _stems("use choose pick prefer adopt rely stick standardise standardize decide opt settle select")
VERBS = (
    _stems(
        """run use live work listen host deploy store keep write read send call name own lead maintain
        manage like love enjoy prefer want need require support speak know play drink eat drive ride study
        teach take make build ship release publish expire last start end begin close open return accept
        allow handle serve expose point connect depend talk log retry cache hold sit go get put set add
        check test commit push merge format lint indent wrap sign encrypt hash validate review approve
        report happen meet wake cost pay limit cap target pin track follow contain belong base locate
        install generate load save fetch answer respond explain ask give show print throw raise wait rotate
        trigger process learn wear buy visit fix find mock import export document tag squash rebase create
        delete apply cover provide time authenticate render compile schedule measure commute walk cycle feed
        watch sleep train prefix"""
    )
    | CHANGES
    | DENIALS
    | USES
)
# What someone can do with several things at once.
MANY_VALUED = _stems(
    """like love enjoy know speak play support accept allergic learn visit own have contain depend cover fix
    find add eat drink read watch buy teach study expose import export provide handle need require include
    allow check validate test mock log document call install integrate share connect compatible translate
    talk interested collect review maintain manage lead"""
)
# Verbs that a paraphrase adds or drops freely.
PLAIN_VERBS = _stems("run keep follow write add start make happen put set host live handle")
# Predicates that take one value at a time: their wordings, and the prepositions before that value.
_PREDICATES = {
    "live": ("live reside relocate base locate", "in|to|at|under"),
    "work": ("work join job employ employer hire", "|at|for|by"),
    "name": ("name rename called", "|to"),
    "host": ("host deploy", "in|on|to|at|by|with"),
    "store": ("store keep save", "in|on|to|at|under"),
    "drive": ("drive", ""),
    "report": ("report", "to"),
    "point": ("point", "to|at"),
}
ONE_VALUED = {word: name for name, (words, _) in _PREDICATES.items() for word in _stems(words)}
VALUE_PREPOSITIONS = {name: frozenset(each.split("|")) for name, (_, each) in _PREDICATES.items()}
# Nouns that have one value at a time.
ATTRIBUTES = _stems(
    """port version timeout limit size length width name address email number url host hostname endpoint
    region zone timezone branch level default favourite preferred primary main current manager lead owner
    maintainer editor shell language framework database provider format theme title role job deadline budget
    password prefix path directory bucket domain threshold target ttl interval maximum minimum strategy
    license runner doctor dentist employer partner car laptop phone contact channel linter formatter library
    tool backend namespace cluster username codename registry mirror major"""
)
ONE_OF_SEVERAL = _stems("customer client partner friend colleague vendor supplier dependency sponsor")
ROLES = _stems("own lead maintain manage head charge responsible handle")
# Nouns that a number tells apart.
NUMBERED = _stems(
    """note issue ticket bug pr step item task case fact memory rule entry record service server worker
    shard tenant customer user team test chapter section phase sprint migration adr rfc error code lesson
    decision"""
)
UNITS = _stems(
    """second minute hour day week month year ms millisecond am pm kb mb gb tb percent character line old
    o'clock time"""
)
NUMBER_WORDS = {
    word: str(number)
    for number, word in enumerate(
        "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
    )
} | {"fifteen": "15", "twenty": "20", "thirty": "30", "sixty": "60", "once": "1", "twice": "2", "noon": "12"}
