"""The words that make a claim about the course of a game. `flow_claims.py` judges each kind."""

from flap.facts.check.words.cues import Cue

_BACK = "|".join(
    f"{verb} back" for verb in ("battled", "fought", "stormed", "roared", "clawed", "rallied")
)

# fmt: off
FLOW_CUES = (
    # That a team never trailed. The value is the part of the game.
    Cue("throughout", "HALF2", "entirety|entire|whole|all",
        r"{subject}led (?:for )?(?:the )?", r"(?:of )?(?:the )?second half "),
    Cue("throughout", "HALF2", "never trailed", "{subject}", "in the second half "),
    Cue("throughout", "REGULATION", "entirety|entire|whole", r"{subject}led (?:for )?the ",
        r"(?:of (?:the|this) )?(?:game|contest|way) "),
    Cue("throughout", "REGULATION", "never trailed", "{subject}",
        r"(?:[.,]|in (?:the|this) (?:game|contest|#)|on \w+day) "),
    Cue("throughout", "REGULATION", "wire to wire|start to finish", r"{subject}led (?:from )?"),
    Cue("throughout", "REGULATION", "wire to wire", after="(?:win|victory) "),

    Cue("comeback", "behind", _BACK, "{subject}", "in "),

    # The largest lead: of the game, or of the subject.
    Cue("largest", "GAME", "#", r"(?:(?:neither|no) (?:team|side) (?:\w+ ){0,2}?"
        "(?:led|lead|leading)|never separated) (?:by|of) more than "),
    Cue("largest", "TEAM", "#", r"{subject}(?:led|were up) by as (?:many|much) as ", "{gap}"),
    Cue("largest", "TEAM", "#", r"{subject}never led by more than ", "{gap}"),

    # How wide the final margin was.
    Cue("width", "narrow", "narrow|close|tight|slim", "(?:a|the) ", "{a_result}"),
    Cue("width", "narrow", "escape|escaped|escaping", after="with (?:a|the) {a_result}"),
    Cue("width", "narrow", "edged|squeaked|narrowly", "{subject}",
        r"(?:out |by |past |defeated |beat )?{the}<team> {record}(?:, )?(?:# - #|on \w+day|\.) "),
    Cue("width", "wide", "blowout|lopsided|easy|comfortable", "(?:a|an|the) ", "{a_result}"),
    Cue("width", "wide", "coast|coasted|coasting|cruise|cruised|cruising",
        after="to (?:a|an|the) {a_result}"),
    Cue("width", "wide", "blew out|routed|crushed|demolished", "{subject}",
        r"{the}<team> {record}(?:, )?(?:# - #|on \w+day|\.) "),
    Cue("width", "double digits", "double digit", "a ", "{a_result}"),

    Cue("overtime", "overtime", "overtime|ot",
        r"(?:# - # (?:, )?(?:on \w+day (?:\w+ )?)?|won |lost |win |victory |loss )in (?:double )?"),
    Cue("overtime", "overtime", "overtime|ot", after="(?:win|victory|loss|defeat|thriller) "),
)
# fmt: on
