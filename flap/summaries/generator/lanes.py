"""Starting weights that give a pretrained BART look-up, which a CPU has no time to teach it.

Some of its dimensions become lanes, each for one thing about a cell, and a few heads start by
matching and copying them. What to look up, when, and how to compare numbers is left to training.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.functional import normalize

from flap.errors import InputError
from flap.games.game import Game
from flap.models.questions import MOST_ROWS, QUESTION_TYPES
from flap.models.seq2seq.tokenizer import pieces, token_id
from flap.summaries.generator.vocabulary import (
    INPUT_TOKENS,
    KEY_TOKENS,
    ROW,
    SELECTED,
    UNSELECTED,
    key_token,
)

_HEADS, _HEAD_WIDTH = 5, 64
_LARGEST_NUMBER, _COMMON_WORD = 200, 10
# The size of one dimension: of a code and of a mark in an embedding, and of a code in a layer.
_CODE, _MARK, _IN_A_LAYER = 0.12, 0.36, 0.8
_RATES = torch.tensor([2.2, 1.3, 0.7, 0.25, 0.09, 0.03])
_MONOTONE = [1, 7]
"""The dimensions of a number's code that only fall or only rise with it."""


class _Lanes(NamedTuple):
    """Each lane's dimensions. From `asked` to `is_number`, each is one mark."""

    name: Tensor
    key: Tensor
    value: Tensor
    before: Tensor
    """The value of the token before, by which a name is spelled."""
    found: Tensor
    """The number that a look-up brought back."""
    position: Tensor
    place: Tensor
    """In a question."""
    asked: Tensor
    early: Tensor
    """Highest for the winner, whose row is first."""
    selected: Tensor
    is_player: Tensor
    is_team: Tensor
    is_number: Tensor
    rest: Tensor
    """BART's own. Training is slow to notice a few dimensions, so some lanes are spread here."""


_SIZES = 31, 22, 31, 31, 31, 2 * len(_RATES), MOST_ROWS + 2, *[1] * 6


@torch.no_grad()
def prime_pretrained(bart: Any, tokenizer: Tokenizer, games: Sequence[Game]) -> None:
    encoder, decoder = bart.get_encoder(), bart.get_decoder()
    first = encoder.layers[0].self_attn
    if first.head_dim < _HEAD_WIDTH or first.num_heads < _HEADS:
        raise InputError(f"model.primed: a pretrained model needs {_HEADS} heads of {_HEAD_WIDTH}")
    norms = [each for each in bart.modules() if isinstance(each, nn.LayerNorm)]
    # BART leans on a few unusual dimensions, so the lanes take the most ordinary ones.
    oddness = sum((n.weight / n.weight.median() - 1).abs() + n.bias.abs() for n in norms)
    taken, rest = torch.as_tensor(oddness).argsort().tensor_split([sum(_SIZES)])
    lanes, table = _Lanes._make([*taken.split(_SIZES), rest]), bart.get_input_embeddings().weight
    for token in INPUT_TOKENS:  # They have too few steps to move apart.
        if token not in (ROW, UNSELECTED):
            table[token_id(tokenizer, token)] += 0.045 * torch.randn(table.shape[1])
    for name, weights in bart.named_parameters():
        if "out_proj" in name or "fc2" in name:
            weights[taken] = 0
        elif weights.dim() == 2 and "encoder.layers" not in name:
            weights[:, taken] = 0
    for layer in decoder.layers:  # Its own heads expect prose, and the whole encoder.
        layer.encoder_attn.out_proj.weight.mul_(0.2)
    # A token that can be copied starts unlikely, or every copy would at first be a loud mistake.
    bart.final_logits_bias[0, _write_codes(table, tokenizer, games, lanes)] -= 5
    _write_marks(table, tokenizer, games, lanes)
    _write_positions(encoder.embed_positions.weight, decoder.embed_positions.weight, lanes)
    _set_gains(bart, norms, lanes)
    _wire_heads(encoder.layers, decoder.layers, lanes)


def _write_codes(
    table: Tensor, tokenizer: Tokenizer, games: Sequence[Game], lanes: _Lanes
) -> list[int]:
    """Give a code to each key, and to each token that a cell could hold. Return the latter."""

    def write(ids: Iterable[int], codes: Tensor, *to: Tensor) -> None:
        for lane in to:
            scale = _CODE * len(lane) ** 0.5
            table[torch.tensor(list(ids))[:, None], lane] = scale * normalize(codes)

    keys = [each for each in map(tokenizer.token_to_id, KEY_TOKENS) if each is not None]
    write(keys, torch.randn(len(keys), len(lanes.key)), lanes.key)
    numbers = _numbers(tokenizer)
    # Near numbers start alike. Each keeps some noise, by which it can be copied exactly.
    size = (torch.tensor(list(numbers.values())) / 2).log1p()
    waves = _waves(size / size.max(), torch.pi * torch.tensor([0.5, 1, 2, 3, 5, 8, 13]))
    noise = torch.randn(len(size), len(lanes.value) - waves.shape[1])
    write(numbers, torch.cat([normalize(waves), normalize(noise)], 1), lanes.value, lanes.found)
    spread = 0.02 * waves[:, _MONOTONE] @ torch.randn(len(_MONOTONE), len(lanes.rest))
    table[torch.tensor(list(numbers))[:, None], lanes.rest] += spread - spread[:20].mean(dim=0)
    said = Counter(each for game in games for each in pieces(tokenizer, game.summary or ""))
    names = {player.name for game in games for player in game.players}
    names |= {name for game in games for team in game.teams for name in (team.name, team.city)}
    rare = {each for each in range(token_id(tokenizer, ROW)) if said[each] < _COMMON_WORD}
    words = rare.union(*(pieces(tokenizer, name) for name in names))
    words -= {*numbers, *tokenizer.get_added_tokens_decoder()}
    codes = torch.randn(len(words), len(lanes.value))
    write(sorted(words), codes, lanes.name, lanes.value, lanes.before)
    return [*numbers, *words]


def _write_marks(table: Tensor, tokenizer: Tokenizer, games: Sequence[Game], lanes: _Lanes) -> None:
    players = {player.name for game in games for player in game.players}
    teams = {team.name for game in games for team in game.teams}
    for names, lane in (players, lanes.is_player), (teams, lanes.is_team):
        starts = {pieces(tokenizer, word)[0] for name in names for word in name.split()[:2]}
        table[list(starts), lane] = _MARK
    for number, kind in enumerate(QUESTION_TYPES):  # An answer starts from its question's type.
        marked = [number // 2, len(QUESTION_TYPES) // 2 + number % 2]
        table[token_id(tokenizer, key_token(kind)), lanes.before[marked]] = 3 * _MARK
    table[token_id(tokenizer, SELECTED), lanes.selected] = _MARK
    table[list(_numbers(tokenizer)), lanes.is_number] = _MARK
    # A head that shuns numbers and finds no match rests on a row's start, and brings back nothing.
    table[token_id(tokenizer, ROW), lanes.is_number] = -_MARK


def _write_positions(encoder: Tensor, decoder: Tensor, lanes: _Lanes) -> None:
    """The encoder's are halved, as the mean halves K and V. The decoder's are one slow wave."""
    count = MOST_ROWS + 1
    question = len(encoder) - 1 - torch.arange(count)
    order = torch.cat([torch.eye(count), torch.linspace(-1, 1, count)[:, None]], dim=1)
    encoder[question[:, None], lanes.place] = _MARK / 2 * order
    encoder[question[:, None], lanes.rest] += 0.02 * torch.randn(count, len(lanes.rest))
    encoder[question[1:], lanes.asked] = _MARK / 2
    encoder[:, lanes.position] = _CODE / 2**0.5 * _waves(torch.arange(len(encoder)), _RATES)
    encoder[:, lanes.early] = _MARK * (-torch.arange(len(encoder))[:, None] / 30).exp()
    clock = _waves(torch.arange(len(decoder)), torch.tensor([1 / 256]))
    decoder[:, lanes.position[:2]] = _MARK * clock
    decoder[2, lanes.asked] = 3 * _MARK  # BART's positions start at 2.


def _set_gains(bart: Any, norms: Sequence[nn.LayerNorm], lanes: _Lanes) -> None:
    """Each layer norm gives the lanes back what it takes from them, as measured on random text."""
    encoder, decoder, taken = bart.get_encoder(), bart.get_decoder(), torch.cat(lanes[:-1])
    last, gain = decoder.layers[-1].final_layer_norm, _IN_A_LAYER / _CODE
    # One table of embeddings serves both inputs and the output. Each shuts the lanes of the others.
    ends = {
        encoder.layernorm_embedding: (2 * gain, [lanes.before, lanes.found]),
        decoder.layernorm_embedding: (gain, [lanes.value, lanes.found]),
        last: (3, [lanes.name, lanes.before]),
    }

    def measure(norm: Any, inputs: tuple[Tensor]) -> None:
        wanted, shut = ends.get(norm, (1, []))
        norm.weight[taken], norm.bias[taken] = wanted * inputs[0].std(dim=-1).median(), 0
        for lane in shut:
            norm.weight[lane] = 0

    hooks = [norm.register_forward_pre_hook(measure) for norm in norms]
    ids = torch.randint(bart.config.vocab_size, (2, 4, 64))
    cells = bart.get_input_embeddings()(ids).mean(dim=0)
    bart.model(inputs_embeds=cells, decoder_input_ids=ids[0], use_cache=False)
    for hook in hooks:
        hook.remove()


def _wire_heads(encoder: Any, decoder: Any, lanes: _Lanes) -> None:
    name, key, value, before, found, position, place, *marks = lanes
    asked, early, selected, is_player, is_team, is_number, rest = marks
    cell, first = [(name, name, 1.3), (key, key, 1.5)], encoder[0].self_attn
    _wire(
        first,
        0,
        cell,
        [(is_number, 4), (asked, -12)],
        [(value, found, 1), (value[_MONOTONE], rest, 0.2)],
    )
    _wire(first, 1, [(position, position, 6), (name, name, 0.3)], [], [(value, before, 1)])
    # Turned back by one step, a position's waves are those of the token before.
    cos, sin = _RATES.cos().diag(), _RATES.sin().diag()
    rows = first.q_proj.weight[first.head_dim :][: len(position)]
    rows.copy_(torch.cat([torch.cat([cos, sin], 1), torch.cat([-sin, cos], 1)]) @ rows)
    # These see a question's numbers and their order, but prefer none of them.
    undecided = [(found, found, 0.0), (place, place, 0.0)]
    for layer in encoder[1:]:
        for head in range(4):
            wanted = [(asked, 4), (place[:1], 4 * (head % 2))]
            _wire(layer.self_attn, head, undecided, wanted, [(place, rest, 0.03)])
    lately = [(position[:1], position[1:2], 8.0), (position[1:2], position[:1], -8.0)]
    for head, kind in enumerate((is_player, is_team)):  # The latest player, and the latest team.
        _wire(decoder[0].self_attn, head, lately, [(kind, 9)], [(name, name, 1)])
    _wire(decoder[0].self_attn, 2, [], [(asked, 5)], [(before[:5], rest, 0.1)])
    for layer in decoder[:-1]:
        across = layer.encoder_attn
        _wire(
            across, 0, [(name, name, 0.7), (place, place, 0)], [(asked, 3)], [(place, rest, 0.12)]
        )
        _wire(across, 1, undecided, [(asked, 4)], [(place, rest, 0.06)])
    last, spelling = decoder[-1].encoder_attn, [(before, before, 1.4), (name, name, 0.3)]
    _wire(last, 0, cell, [(is_number, 3), (selected, 1), (early, 0)], [(found, found, 2)])
    _wire(last, 1, undecided, [(asked, 4)], [(found, found, 1.5)])
    _wire(last, 2, [*undecided, (key, key, 0)], [(asked, 4), (selected, 1)], [(name, value, 3)])
    _wire(last, 3, spelling, [(asked, -4), (is_number, -3)], [(value, value, 2), (key, rest, 0.04)])
    # Another name than the latest, from a row that has a selected cell.
    sought = [(selected, 2.0), (is_number, -2), (early, 0.5), (is_player, 0), (is_team, 0)]
    other = [(name, name, -0.2), (key, key, 0)]
    _wire(last, 4, other, sought, [(value, value, 1.5), (name, value, 1.5)])


def _wire(
    attention: Any,
    head: int,
    match: Sequence[tuple[Tensor, Tensor, float]],
    seek: Sequence[tuple[Tensor, float]],
    copy: Sequence[tuple[Tensor, Tensor, float]] = (),
) -> None:
    """The head attends where its lane is like their lane in `match`, and where `seek` is marked.

    It brings back their lane into its lane in `copy`, or spreads it over a wider one.
    Each entry ends with its weight.
    """
    query, key, value = attention.q_proj, attention.k_proj, attention.v_proj
    row = start = head * attention.head_dim
    own, scale = slice(start, start + attention.head_dim), attention.head_dim**0.25
    query.weight[own], query.bias[own] = 0, 0
    for mine, theirs, weight in [*match, *((None, *each) for each in seek)]:
        rows = torch.arange(row, row := row + len(theirs))
        key.weight[rows], key.bias[rows] = 0, 0
        key.weight[rows, theirs] = scale
        if mine is None:
            query.bias[rows] = scale * weight
        else:
            query.weight[rows, mine] = scale * weight
    row = start
    for theirs, mine, weight in copy:
        rows = torch.arange(row, row := row + len(theirs))
        value.weight[rows], value.bias[rows], attention.out_proj.weight[:, rows] = 0, 0, 0
        value.weight[rows, theirs] = 1
        shape = len(mine), len(theirs)
        onto = torch.eye(len(mine)) if len(mine) == len(theirs) else torch.randn(shape)
        attention.out_proj.weight[mine[:, None], rows] = weight * onto


def _numbers(tokenizer: Tokenizer) -> dict[int, int]:
    """The numbers that are one token, by its id."""
    spelled = {number: pieces(tokenizer, str(number)) for number in range(_LARGEST_NUMBER)}
    return {ids[0]: number for number, ids in spelled.items() if len(ids) == 1}


def _waves(places: Tensor, rates: Tensor) -> Tensor:
    angles = places[:, None] * rates
    return torch.cat([angles.cos(), angles.sin()], dim=1)
