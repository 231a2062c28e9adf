"""What a number measures, by the words around it. Patterns read outlines: see `outline.py`.

The first rule that fits a number wins. A statistic is a column without its `PLAYER-` or `TEAM-`.
"""

from typing import Literal, NamedTuple

Owner = Literal["anyone", "team", "sides"]


class Rule(NamedTuple):
    pattern: str
    """Starts at the number and ends at a word's end. It takes one `#` for each statistic."""
    statistics: str = ""
    """One for each `#`, with `_` for a number that is not a claim. Empty: none is."""
    before: str = ""
    """What must stand just before the number."""
    owner: Owner = "anyone"
    """`team`: never a player's. `sides`: two numbers, one for each team."""


def _gap(most: int) -> str:
    """Up to `most` words, none of them a number or a comma."""
    return rf"(?:[^ #,]+ ){{0,{most}}}?"


# Phrases that the patterns name in capitals.
PHRASES = {
    "OUT_OF": r"(?:-|of|for|out of|of (?:his|their|its|the)|on)",
    "FROM": rf"(?:(?:shooting|shots|attempts|tries|clip|mark|effort|success rate|figure|tally"
    rf"|showing|performance|night|of (?:his|their|its) (?:shots|attempts)|as a team) ){{0,2}}",
    "ARC": r"(?:(?:from|on|at|of|in) )?(?:(?:the|his|their|its) )?(?:(?:behind|beyond) )?(?:the )?"
    r"(?:three(?: point\w*| pt)?|threes|3pts?|3p|3s|3fg|arc|deep|downtown|distance|outside"
    r"|long (?:range|distance)|perimeter|treys|triples)",
    "LINE": r"(?:(?:from|on|at|of) )?(?:(?:the|his|their|its) )?"
    r"(?:free throws?|fts?|(?:charity |foul )?(?:stripe|line)|foul shots|freebies)",
    "FIELD": r"(?:(?:from|on|of) )?(?:(?:the|his|their|its) )?"
    r"(?:field|floor|fgs?|shooting|shots?|attempts|overall)",
    "THREES": r"(?:made )?(?:three pointers?|threes|3s|treys|triples|three balls"
    r"|three point (?:shots|field goals|makes|baskets)|shots from (?:behind|beyond) the arc)",
    "POINTS": r"(?:points?|pts)",
    "REBOUNDS": r"(?:rebounds?|boards?|rebs?)",
    "ASSISTS": r"(?:assists?|dimes|helpers|asts?)",
    "TOTAL": r"(?:(?:total|team|more|big|efficient|quick|bench|combined|additional) )?",
    "AND_MORE": r"(?=(?:, # )*(?:, )?and # (?:more )?",
    "SCORED": r"(?:scor(?:ed|ing|es?)|add(?:ed|ing)|(?:chipp|pitch|pour)(?:ed|ing) in(?: with)?"
    r"|dropp(?:ed|ing)|contribut(?:ed|ing)|finish(?:ed|ing) with|had|put up|tallied|went for"
    r"|led \S+ (?:\S+ )?with|scorer with|followed(?: up)? with) (?:just |only |another )?"
    r"(?:an? \S+ (?:high|best)(?: of)? )?",
    "ANY": _gap(8),
    "NEAR": _gap(3),
}

RULES = (
    # Numbers that look like statistics and are not.
    Rule(r"# (?:plus|or more|or fewer|or less)"),
    Rule(
        r"# (?:POINTS|REBOUNDS|ASSISTS) NEAR(?:shy|short|away|more than|fewer than|less than)"
        r"(?! #)"
    ),
    Rule(
        r"# point (?:\S+ ){0,2}(?:lead|deficit|win|victory|loss|defeat|margin|advantage|edge|cushion"
        r"|hole|run|gap|swing|favorites?|underdogs?|blowout|difference|differential|comeback)s?"
    ),
    Rule(r"# (?:point (?:guards?|play|mark|plateau|threshold|milestone|game)|minute mark)"),
    Rule(
        r"# (?:minutes?|seconds) (?:left|remaining|to go|to play|into|later|of (?:the|regulation))"
    ),
    Rule(r"# (?:- # )?(?:points? (?:in the paint|off (?:of )?(?!the bench)\S+)|run|spurt)"),
    Rule(
        r"# (?!- #|OUT_OF |percent)\S+", before=r"(?:by|within|first|final|last|next|past|between)"
    ),
    Rule(
        r"#(?: percent)?",
        before=r"(?:at least|(?:more|less|fewer) than|nearly|almost|under|below|above)",
    ),
    Rule(r"# (?:points|percent|rebounds|assists)", before=r"over"),
    # A team's record.
    Rule(r"# - # (?=[,)])\S+", "WINS LOSSES", r"<(?:team|other)> (?:'s? )?\(", "team"),
    Rule(
        r"# - #(?! (?:at home|on the road|in |against|over|since|when|with))",
        "WINS LOSSES",
        r"(?:improv\w+|mov\w+|f[ae]ll\w*|drop\w*|slip\w*|record|them|<team>) to|(?:are|is) now|sits? at",
        "team",
    ),
    # Shots made and tried.
    Rule(r"# OUT_OF # FROMARC", "FG3M FG3A"),
    Rule(r"# OUT_OF # FROMLINE", "FTM FTA"),
    Rule(r"# OUT_OF # (?:FIELD)", "FGM FGA"),
    Rule(r"# OUT_OF # FROMFIELD", "FGM FGA"),
    Rule(
        r"# (?:of|for) #(?! games)", "FGM FGA", r"(?:sho\w+t|shooting|went|going|on|finish\w+) NEAR"
    ),
    Rule(r"# - #(?= [,.]| and| for| with)", "FGM FGA", r"(?:shot|shooting) (?:just |only )?"),
    # Percentages.
    Rule(r"# and # percent NEARfrom the (?:field|floor) and ARC", "FG_PCT FG3_PCT"),
    Rule(r"# percent and # percent NEARfrom the (?:field|floor) and ARC", "FG_PCT FG3_PCT"),
    Rule(r"# percent FROMARC", "FG3_PCT"),
    Rule(r"# percent FROMLINE", "FT_PCT"),
    Rule(r"# percent FROMFIELD", "FG_PCT"),
    Rule(r"# percent", "FG3_PCT", r"(?:three point|long range|from deep|the arc) ANY"),
    Rule(r"# percent", "FT_PCT", r"(?:free throws?|charity stripe) ANY"),
    Rule(r"# percent", "FG_PCT", r"(?:shot|shoot|shooting|held|holding|field) ANY"),
    # One number for each team.
    Rule(r"# - # NEAR(?:rebound\w*|boards|glass)", "REB REB", owner="sides"),
    Rule(r"# (?:-|to) #", "REB REB", r"(?:\w*rebound\w*|boards|glass) ANY(?:, )?", "sides"),
    Rule(r"# (?:-|to) #", "AST AST", r"\w*assist\w* ANY(?:, )?", "sides"),
    Rule(r"# (?:-|to) #", "TO TO", r"turnovers? ANY(?:, )?", "sides"),
    Rule(r"# - #", "PTS PTS", owner="sides"),
    Rule(r"# to #", "PTS PTS", r"(?:score of|<team>|\))(?: ,)?", "sides"),
    # Counts.
    Rule(r"# TOTALPOINTS", "PTS"),
    Rule(r"# offensive REBOUNDS", "OREB"),
    Rule(r"# defensive REBOUNDS", "DREB"),
    Rule(r"# TOTALREBOUNDS", "REB"),
    Rule(r"# TOTALASSISTS", "AST"),
    Rule(r"# TOTAL(?:steals?|stls?|swipes|thefts)", "STL"),
    Rule(r"# TOTAL(?:blocks?|blocked shots?|blks?|rejections?|swats?)", "BLK"),
    Rule(r"# shots?", "BLK", r"(?:block|swatt|reject)(?:ed|ing)"),
    Rule(r"# TOTAL(?:turnovers?|giveaways)", "TO"),
    Rule(r"# times", "TO", r"(?:ball|it) (?:over|away) NEAR"),
    Rule(r"# (?:personal )?fouls", "PF"),
    Rule(r"# (?:\S+ed )?(?:minutes?|mins?)", "MIN"),
    Rule(r"# (?:THREES|three point attempts)", "FG3A", r"(?:attempt\w+|took|taking|on) NEAR"),
    Rule(r"# three point (?:attempts|tries)", "FG3A"),
    Rule(r"# THREES", "FG3M"),
    Rule(r"# (?:free throw attempts|trips to the)", "FTA"),
    Rule(r"# free throws", "FTA", r"(?:attempt\w+|shot|shooting|took|taking) NEAR"),
    Rule(r"# (?:made )?free throws", "FTM"),
    Rule(r"# (?:shot|field goal) attempts", "FGA"),
    Rule(r"# shots", "FGA", r"(?:on|took|taking|attempt\w+|need\w+) NEAR"),
    Rule(r"# (?:made )?field goals", "FGM"),
    # A list shares its last noun: "12 and 10 rebounds".
    Rule(r"# AND_MOREREBOUNDS)\S+", "REB"),
    Rule(r"# AND_MOREASSISTS)\S+", "AST"),
    Rule(r"# AND_MOREminutes)\S+", "MIN"),
    Rule(r"# AND_MOREPOINTS)\S+", "PTS"),
    # A bare number after a verb of scoring.
    Rule(
        r"#(?= (?:[,.]|and|in|on|off|of his own|for|to go|to lead|while|with|as|apiece|each|respec\w+) )",
        "PTS",
        r"SCORED(?:# (?:, )?(?:and )?)*",
    ),
)
