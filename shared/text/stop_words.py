"""English words that say nothing about what a query is after."""

STOP_WORDS = frozenset(
    """a about after again all also am an and any are arent as at be because been before being both but
    by can cant could did didnt do does doesnt doing dont during each for from had has have having he
    her here hers him his how i if in into is isnt it its just may me might more most much must my no
    nor not now of off on once only or other our out over own same shall she should so some such than
    that the their them then there these they this those through to too up us very was wasnt we were
    what when where which while who whom whose why will with wont would you your""".split()  # noqa: SIM905
)

# Words of any request to an agent. They are rare in a store of code and logs, yet tell nothing of a topic.
SMALL_TALK = frozenset(
    """actually address ahead already also always another anything approach basically best better bit
    continue currently done either else even everything exactly explain feedback fine first fully
    get give given go going good got great guess hello help hey hi hmm however idea instead keep
    know later let like look make many maybe mean much need never new next nice nothing now oh ok
    okay one perhaps please possible probably quick quite really right say see seem something sorry
    still stuff suggest sure take tell thank thing think thoughts today try understand use want way
    well wonder work yeah yep yes""".split()  # noqa: SIM905
)
