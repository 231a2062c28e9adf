"""Idioms that give a count without a numeral. `idiom_claims.py` judges each kind."""

from flap.facts.check.words.cues import Cue

_NOT = "did not|did n't|failed to|could not|could n't|never|was unable to|were unable to"
_MADE = "made|hit|sank|converted|drained|buried|nailed|making|hitting|knocked down|connected on"
_A = r"(?:an? single |an? |any |(?P<one>#) )"
_SHOTS = (
    r"(?P<shots>(?:(?:shot|field goal|free throw|foul shot|three point(?:er| shot)?|three|triple"
    r"|basket|bucket)s? )?(?:(?:attempts?|tries|try) )?(?:(?:that )?(?:he|they) (?:took|tried"
    r"|attempted) )?(?:(?=from |at |beyond |behind )(?:{arc}|{line}|{field}) )?)(?<!his )(?<!a )"
)
_ALL_HIS = rf"(?:# )?(?:(?:# )?of )?(?:(?:his|their|its|the) )?(?:# )?{_SHOTS}"
_NOUN = r"(?P<noun>(?:point|rebound|board|assist|steal|block|turnover|foul|minute|three)s?) "
_RIVAL = r"(?:the |teammate )?(?P<rival><player>|<team>) "
_HAD = r"(?:scored|had|grabbed|recorded|posted|tallied|with|played|collected|dished out) "

# fmt: off
IDIOM_CUES = (
    # That a count is zero. The value says which, unless a noun or a kind of shot follows.
    Cue("none", "PTS", "scoreless|pointless",
        r"(?:went|was|were|held|finished|going|being) |h[eo]ld\w* {player}", _SHOTS),
    Cue("none", "M", "empty|blanked|shut out", "(?:came up|was|were|went) ", rf"(?=from ){_SHOTS}"),
    Cue("none", "M", "missed every|missed all|missed each|missed both|missing all|missing every"
        "|misfired on all|misfired on every", after=_ALL_HIS),
    Cue("none", "PTS", _NOT, after=rf"score (?:{_A}points? )?{_SHOTS}"),
    Cue("none", "M", _NOT, after=rf"(?:make|made|hit|sink|convert|connect on) {_A}{_SHOTS}"),
    Cue("none", "A", _NOT, after=rf"(?:attempt|attempted|take|took|try) {_A}{_SHOTS}"),
    Cue("none", "FTA", _NOT, after=r"(?:get|go|got|went) to the (?:free throw |foul )?line "),
    Cue("none", "TO", _NOT, after=r"turn(?:ed)? (?:the ball|it) over (?:once )?"),
    Cue("none", "noun", _NOT, after=r"(?:record|register|grab|have|get|commit|manage|tally|collect"
        rf"|pull down|dish out|hand out)\w* {_A}{_NOUN}"),
    Cue("none", "noun", "without", after=rf"(?:\w+ing )?{_A}{_NOUN}"),

    # The share of shots that went in, in percent.
    Cue("rate", "100", "perfect|flawless", "(?:was|were|went|shot|stayed) ",
        rf"(?=from |at |on )(?:on (?:his |their )?)?{_SHOTS}"),
    Cue("rate", "100", "|".join(f"{verb} {each}" for verb in _MADE.split("|")
        for each in ("all", "every", "each")), after=_ALL_HIS),
    Cue("rate", "100", _NOT, after=rf"miss(?:ed)? {_A}?{_SHOTS}"),
    Cue("rate", "50", "half", rf"(?:{_MADE}|missed) (?:exactly )?",
        rf"(?=of |his |their ){_ALL_HIS}"),
    Cue("tries", "A", "#", rf"(?:{_MADE}|missed|missing) all (?:of (?:his|their) )?",
        rf"(?:of (?:his|their|its) )?{_SHOTS}"),

    # A bound on a count.
    Cue("bound", "more", "more than|over", _HAD, rf"(?P<bound>#) {_NOUN}"),
    Cue("bound", "least", "at least", _HAD, rf"(?P<bound>#) {_NOUN}"),
    Cue("bound", "least", "topped|eclipsed|surpassed|cracked|reached", "(?:<player>|he) ",
        rf"(?:the )?(?P<bound>#) {_NOUN}(?:mark )?"),
    Cue("bound", "fewer", "fewer than|less than|under", _HAD, rf"(?P<bound>#) {_NOUN}"),
    Cue("range", "PTS 0 9", "single digits|single figures",
        "(?:(?:was held|was limited) to|(?:finished|scored) in) "),
    Cue("range", "PTS 100 999", "triple digits|triple figures|the century mark",
        "{subject}(?:reached|hit|cracked|topped) "),
    # Five fouls end a player's game outside the NBA.
    Cue("range", "PF 5 6", "fouled out|fouling out"),

    # One count against another's. The value is their ratio, or which is the greater.
    *(
        Cue("versus", ratio, words, r"(?:\w+ed|had|made|hit|with|out|down|up) (?:exactly )?",
            rf"{_NOUN}(?:as|than|of) {_RIVAL}")
        for ratio, words in (
            ("2", "twice as many|twice the|double the"),
            ("0.5", "half as many|half the"),
            ("1", "as many|the same number of|just as many"),
            ("more", "more"),
            ("fewer", "fewer|less"),
        )
    ),
    Cue("versus", "times", "# times as many", r"(?:\w+ed|had|with) ", rf"{_NOUN}as {_RIVAL}"),
    Cue("versus", "2", "doubled", "<player> ",
        rf"{_RIVAL}'s? (?:scoring |{_NOUN})?(?:total|output) "),
    Cue("versus", "1", "matched|equaled|equalled", "<player> ",
        rf"{_RIVAL}(?:'s? (?:scoring|point) (?:total|output) |in scoring )"),
    Cue("versus", "more", "outscored|out scored", "<player> ", "(?P<rival><player>) "),
    Cue("versus", "more", "outrebounded|out rebounded", "<player> ", "(?P<rival><player>) "),
)
# fmt: on
