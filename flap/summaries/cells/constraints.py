"""What a `cells` decoder may write next, for all beams of a batch at once."""

from collections.abc import Sequence

import torch
from tokenizers import Tokenizer
from torch import Tensor

from flap.summaries.cells.references import (
    BEST_POINTS,
    OF_A_PLAYER,
    OF_THE_GAME,
    PLAYERS,
    TEAM_CELLS,
    Cast,
)

_NOBODY = len(PLAYERS)


class CellRules:
    """Bans references to absent cells, a cell's second mention, a return to a player, and
    brackets that don't match.

    It keeps no state between steps, so beams can be reordered freely.
    """

    def __init__(
        self, tokenizer: Tokenizer, casts: Sequence[Cast], beams: int, device: torch.device
    ) -> None:
        def ids(references: Sequence[str]) -> Tensor:
            return torch.tensor([tokenizer.token_to_id(each) for each in references], device=device)

        def index_by_token(tokens: Tensor, indexes: Tensor, default: int) -> Tensor:
            table = torch.full((self._vocabulary,), default, device=device)
            return table.index_put((tokens,), indexes)

        self._vocabulary = tokenizer.get_vocab_size()
        self._open, self._close, self._stop = (
            tokenizer.encode(f" {mark}", add_special_tokens=False).ids[-1] for mark in "()."
        )
        self._players, self._team_cells = ids(PLAYERS), ids(TEAM_CELLS)
        self._of_the_game, self._of_a_player = ids(OF_THE_GAME), ids(OF_A_PLAYER)
        same_fact = ["<PTS>" if each in BEST_POINTS else each for each in OF_A_PLAYER]
        self._facts = torch.tensor([OF_A_PLAYER.index(each) for each in same_fact], device=device)
        self._fact_of = index_by_token(self._of_a_player, self._facts, -1)
        self._player_of = index_by_token(self._players, torch.arange(_NOBODY, device=device), -1)
        self._games = torch.arange(len(casts), device=device).repeat_interleave(beams)
        self._in_the_game = torch.tensor(
            [[cast.has(each, None) for each in OF_THE_GAME] for cast in casts], device=device
        )[self._games]
        self._in_the_row = torch.tensor(
            [
                [
                    [player in cast.names and cast.has(each, player) for each in OF_A_PLAYER]
                    for player in (*PLAYERS, "nobody")
                ]
                for cast in casts
            ],
            device=device,
        )

    def banned(self, tokens: Tensor) -> Tensor:
        """For tokens so far (beams by length), the next tokens that are ruled out."""
        owners, facts = self._owners(tokens), self._fact_of[tokens]
        beams = torch.arange(len(tokens), device=tokens.device)
        said = tokens.new_zeros((len(tokens), _NOBODY + 1, len(OF_A_PLAYER) + 1), dtype=torch.bool)
        said[beams[:, None], owners, facts] = True  # Other tokens land in the spare last column.
        said = said[:, :, :-1]
        current = owners[:, -1]

        banned = tokens.new_zeros((len(tokens), self._vocabulary), dtype=torch.bool)
        written = banned.scatter(1, tokens, True)
        banned[:, self._of_the_game] = ~self._in_the_game
        banned[:, self._team_cells] |= written[:, self._team_cells]
        banned[:, self._players] |= written[:, self._players]
        absent = ~self._in_the_row[self._games, current]
        banned[:, self._of_a_player] = absent | said[beams, current][:, self._facts]
        in_brackets = (tokens == self._open).sum(dim=1) > (tokens == self._close).sum(dim=1)
        banned[:, self._open] = banned[:, self._stop] = in_brackets
        banned[:, self._close] = ~in_brackets
        return banned

    def as_read(self, tokens: Tensor) -> Tensor:
        """Ids under which two players' `<PTS>` differ, as they will for a reader."""
        own_id = tokens + (self._owners(tokens) + 1) * self._vocabulary
        return torch.where(self._fact_of[tokens] >= 0, own_id, tokens)

    def as_worded(self, tokens: Tensor) -> Tensor:
        """Ids under which all players are the same."""
        return torch.where(self._player_of[tokens] >= 0, self._players[0], tokens)

    def _owners(self, tokens: Tensor) -> Tensor:
        """At each position, the player named last."""
        players = self._player_of[tokens]
        positions = torch.arange(tokens.shape[1], device=tokens.device)
        named_at = torch.where(players >= 0, positions, 0).cummax(dim=1).values
        owners = players.gather(1, named_at)
        return torch.where(owners >= 0, owners, _NOBODY)
