"""The places where a name can be the wrong one. `name_claims.py` judges each kind."""

from flap.facts.check.words.cues import Cue

# fmt: off
NAME_CUES = (
    # In a passage about one team, these words make a player its own. `previous` words also
    # make him a team-mate of the player just named, where no passage is open.
    Cue("teammate", "previous", "<player>", "^", r"(?:followed(?! up (?!with))"
        r"|was (?:next|right behind)|was the only other (?!<)) ?"),
    Cue("teammate", "passage", "<player>", "^", r"(?:(?:led|paced) the {unit} (?!for)|also"
        r"|chipped in|led the way) ?"),
    Cue("teammate", "passage", "<player>", ", (?:while|and) ", "(?:chipped|pitched) in "),
    Cue("teammate", "passage", "<player>", "^|, (?:while|and) ", "added # points "),

    # Two names that can't be the same.
    Cue("twice", "player", "<player>", after=r"and {player}"),
    Cue("twice", "player", "<player>", r"{player}(?:matched|joined|followed|outscored) "),
    Cue("twice", "team", "<team>", r"(?:turnovers from|(?:win|victory) (?:over|against)|loss to"
        r"|h[eo]ld|holding|limit\w+|forc\w+) {the}", r"(?!')"),

    # A name that is not in the table, or not a team's.
    Cue("blend", "player", "<player>",
        r"(?:was|were) led by (?:the (?:\w+ )?(?:duo|tandem) of )?(?:<player> and )?"),
    Cue("opponent_of", "team", "<player>", r"{subject}(?:defeated|beat|lost to|fell to) the ",
        r"\( # - # \) "),
)
# fmt: on
