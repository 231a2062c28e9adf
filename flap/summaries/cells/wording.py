"""The words that decide whether a training sentence says only what a table can back."""

import re

from flap.summaries.cells.references import BEST_POINTS, TRAITS

_CAPITALISED = r"(?:[A-Z][\w.'&-]*|76ers)"

REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        *((rf"\b{words}(?= )", trait) for trait, words in TRAITS.items()),
        *((rf"\b{words} (?:of )?<PTS>", best) for best, words in BEST_POINTS.items()),
        # Asides that the table can't back, where the sentence stands without them.
        (
            r"\b(?:a|an|his) (?:new )?(?:season|career|team|game) - (?:high|best|low|leading)"
            r"(?: - tying)? (?:of )?(?=<)",
            "",
        ),
        (
            rf" (?:at|in|inside|from) (?:the )?{_CAPITALISED}(?: (?:&|of|{_CAPITALISED}))*"
            r"(?: in <[WL]:city>)?(?= (?:[.,]|on|in) )",
            "",
        ),
        (r" in <[WL]:city>(?= (?:[.,]|on) )", ""),
        (r"(?<=he )(?:host|visiting) (?=<[WL])", ""),
        (r" in (?:double |triple )?(?:- )?overtime| at home| on the road", ""),
        (r"(?<=<day>) (?:night|evening|afternoon)", ""),
        (r" \( [a-z ]+ \)", ""),
        (r" , <\?> [a-z]+(?= (?:,|and) <)", ""),
        (r"\b(?:only|a perfect) (?=<)", ""),
        # Opinions of a number or a margin, and comparisons with the player before.
        (r"\b(?:just|a modest|a mere|a whopping|strong) (?=<(?:PTS|REB|AST|MIN|FGM|.:REB)>)", ""),
        (r"\b(?:held off|dominated|stifled|edged|routed)(?= the <L\S* \( <L:WINS>)", "defeated"),
        (r"(?<=\d>) also| as well(?= [,.] )", ""),
        (r"\b(?:was right|checked in) behind(?: him)?(?= with )", "followed"),
        # Common slips of the pen, and commas that a removal left behind.
        (r"(?<=\d> )lead(?= the )", "led"),
        (r"(?<=:city> )'(?= )", "'s"),
        (r" ,(?= [,.] )", ""),
    )
)

# Capitals and numbers that state nothing by themselves.
HARMLESS = re.compile(
    r"\b(?:FG|FT|3Pt|3PT|3pt)\b|\b(?:three|3) (?:- )?(?:pointers?|point(?! effort)|balls?)\b"
    r"|\b(?:from|on) three\b"
)

UNBACKED = re.compile(
    r"\b(?:"
    # Other games
    r"seasons?|years?|careers?|weeks?|months?|games|contests|nights|outings|streak\w*|straight"
    r"|consecutive|row|averag\w+|per|last|next|previous\w*|recent\w*|past|late|lately|since|now"
    r"|again|another|continu\w+|return\w*|back|still|yet|usual\w*|typical\w*|will|'ll|has|have|'ve"
    r"|been|playoffs?|standings|conference|division|league|debut|former|new\w*|trad\w+|series"
    r"|rookie|veteran|young\w*|superstar|star|surpris\w+|bounc\w+|rare|normal\w*|once|today"
    # Who is hurt, who started, and where they played
    r"|injur\w+|absen\w+|sidelined|rest\w*|missed|missing|without|place|fill\w*|ejected|exit\w*"
    r"|start\w*|bench|reserves?|unit|lineup|role|home|road|host\w*|visit\w*|crowd|overtime"
    r"|guards?|forwards?|center|backcourt|frontcourt|big|man"
    # Parts of the game, and sums or comparisons that no cell holds
    r"|half|halftime|early|clutch|buzzer|winning|final|stretch|run|comeback|paint|fouled|foul"
    r"|both|each|apiece|piece|combin\w+|duo|trio|pair|couple|dozen|latter|other|only|lone|all"
    r"|double|triple|figures|digits|shy|short|perfect|high|highs|low|best|worst|most|tied|tying"
    r"|match\w*|nearly|almost|near|no|not|n't|never|none|fouling|lowest|highest"
    # What came before, how the game swung, and opinions of a player
    r"|into (?:this|the|'s)|in to|enter\w*|probable|questionable|momentum|closing|lead(?! the)"
    r"|rough|quiet|struggl\w+|dismal|woeful|disappoint\w+|poor\w*|inefficient|efficient\w*"
    r"|notabl\w+|locked|hot|cold|lights|fire|unstoppable|despite|shot well"
    r")\b"
)

# Said of the teams' numbers, these claim that one team did better.
JUDGES = re.compile(
    r"\b(?:out(?: - )?(?:scor|rebound|shot|shoot|assist)\w*|superior|better|key|difference|factor"
    r"|advantage\w*|edge\w*|won|dominat\w+|control\w*|held|hold\w*|limit\w+|just|mere\w*|meager"
    r"|defens\w+|strong\w*|impress\w+|great|huge|well|more|fewer|less|forc\w+|thanks|point(?= ,))\b"
)

# Said of a player, these claim his place among his team's scorers, from first to third.
PLACES = (
    re.compile(r"\b(?:led|paced|carried|spearheaded|(?<!- )leading|top scorer)\b"),
    re.compile(r"\bsecond\b(?! (?:- )?quarter)"),
    re.compile(r"\bthird\b(?! (?:- )?quarter)"),
)
HIS_TEAM = re.compile(r"\b(?:for|led|paced|carried|on) (?:the )?<([WL])(?::name|:city)?>")

# A sentence can end before a comma that one of these follows.
NEW_CLAUSE = re.compile(
    r" , (?=(?:which|while|as|but|and (?:he|they|it|the|is|has|was)|though|although|despite|after"
    r"|with|including|good|his|a|an|[a-z]+ing) )"
)

_PAST_TENSE = r"(?:[a-z]+ed|had|was|went|shot|led|put|made|hit|saw|got|came)"
_NO_PLAYER = r"(?:(?!<[WL]\d|<\?>).)*"

# Where a player's own line starts, after an opening that can't be kept.
LINE_STARTS = re.compile(rf"(?:^[^<,]*|, (?:while |and |but |as )?)(?=<[WL]\d+> {_PAST_TENSE} )")
# "<W0> kept up his streak , as he scored" can become "<W0> scored".
LEAD_IN = re.compile(rf"^(<[WL]\d+>) {_NO_PLAYER}? , (?:as|but|and) he (?={_PAST_TENSE} )")

HE = re.compile(r"\b(?:[Hh]e|[Hh]is|him)\b")
NEEDS_THE_SENTENCE_BEFORE = re.compile(
    r"(?:He|His|They|Their|It|That|This|These|Those|However|But|And|Still|Instead|Also|Even"
    r"|The team|<\S+> (?:in|on|at|of))\b"
)

SINGULAR = {
    f"{noun}s": noun
    for noun in (
        *("point", "rebound", "board", "assist", "dime", "helper", "steal", "block", "rejection"),
        *("swat", "turnover", "minute", "shot", "attempt", "pointer", "three", "triple", "trey"),
        *("foul", "throw", "goal", "time", "basket", "bucket", "ball"),
    )
}
BEFORE_A_NOUN = frozenset(
    ("-", "three", "3", "blocked", "offensive", "defensive", "made", "personal", "free", "field")
)
