"""Steps by the kernels that open and close them: the embedding, and the sampler or the optimizer.

Those lie in the stretch of light kernels between the last heavy kernel of one step and the first of the next.
"""

import numpy as np
import polars as pl

from tracelake.readers.common.unmarked.sequence import Flags, KernelSequence, Places, count_between

# A gap of this many median gaps is a pause of the host, and not a launch's latency.
_PAUSE_FACTOR = 3
# A gap this many times shorter than the longest near it is not the pause between two steps.
_FAR_SHORTER = 10
# Steps of training have about as many heavy kernels. An optimizer that has some of its own gives stretches that do not.
_EVEN_FACTOR = 2


def landmarks(sequence: KernelSequence) -> tuple[Flags, Flags]:
    """The kernels that open a step, and those that close one."""
    opens, closes = sequence.has("embedding"), sequence.has("optimizer" if sequence.is_training else "sampling")
    # One that runs in every layer, while another runs far more seldom, is no landmark.
    stretches = np.cumsum(sequence.is_heavy)
    counts = [len(np.unique(stretches[flags])) for flags in (opens, closes)]
    if not sequence.is_training and 0 < 2 * min(counts) < max(counts) >= sequence.has("attention").sum() > 0:
        (opens if counts[0] > counts[1] else closes)[:] = False
    return opens if opens.any() or sequence.is_training else _plain_embeddings(sequence, closes), closes


def _plain_embeddings(sequence: KernelSequence, closes: Flags) -> Flags:
    """Level 0 may name an embedding as any gather. It is one if a whole model's layers follow each."""
    gathers, attention = sequence.rows["may_embed"].to_numpy(), sequence.has("attention")
    layers = count_between(attention, np.append(np.flatnonzero(gathers), len(sequence)))
    depths = np.unique(layers[layers > 0][:-1])
    if len(depths) != 1 or depths[0] < 2:
        return np.zeros_like(gathers)
    sampled = count_between(attention, np.flatnonzero(closes))
    is_first = np.flatnonzero(gathers)[layers > 0][0] < sequence.is_heavy.argmax()
    is_whole_model = depths[0] in sampled if closes.any() else is_first
    return np.asarray(gathers & is_whole_model)


def cut_at_landmarks(sequence: KernelSequence, opens: Flags, closes: Flags) -> Places | None:
    """Where steps begin; None if the landmarks do not tell. In training, an embedding opens each micro-batch."""
    heavy = np.flatnonzero(sequence.is_heavy)
    signs = np.flatnonzero(closes if sequence.is_training else opens | closes)
    if not len(signs) or not len(heavy):
        return None
    stretches = np.unique(np.searchsorted(heavy, signs))
    if sequence.is_training and len(sizes := np.diff(stretches)) and sizes.max() > _EVEN_FACTOR * sizes.min():
        return None
    starts, ends = np.append(0, heavy + 1)[stretches], np.append(heavy, len(sequence))[stretches]
    closers, openers = np.append(-1, np.flatnonzero(closes)), np.append(np.flatnonzero(opens), len(sequence))
    earliest = np.maximum(starts, closers[np.searchsorted(closers, ends) - 1] + 1)
    latest = np.minimum(ends, openers[np.searchsorted(openers, earliest)])
    # Light kernels at the capture's edge are cut off only where the other step's own landmark is among them.
    is_edge = ((starts == 0) & (earliest == 0)) | (latest == len(sequence))
    cuts = _best_places(sequence, earliest[~is_edge], latest[~is_edge], ends[~is_edge])
    return _without_heads(sequence, cuts, closes)


def _best_places(sequence: KernelSequence, earliest: Places, latest: Places, ends: Places) -> Places:
    """Where the kernels go on as the capture began; else at the first pause, as it ended, or at the embedding.

    Stretches of the same kernels are cut alike, by their median gaps.
    """
    first, last = np.flatnonzero(sequence.is_heavy)[[0, -1]]
    sums, types = sequence.sums, sequence.types
    starts = np.append(0, np.flatnonzero(sequence.is_heavy) + 1)
    starts = starts[np.searchsorted(starts, earliest, side="right") - 1]
    places = (
        pl.DataFrame({"earliest": earliest, "latest": latest, "start": starts, "end": ends})
        .with_columns(place=pl.int_ranges("earliest", pl.col("latest") + 1), kind=sums[latest] - sums[earliest])
        .explode("place")
    )
    place, start, end = (places[name].to_numpy() for name in ("place", "start", "end"))
    like_head = (sums[end] - sums[place] == sums[first]) & (types[place] == types[0])
    like_tail = (sums[place] - sums[start] == np.diff(sums[[last + 1, -1]])) & (types[place - 1] == types[-1])
    gap, is_like_tail = pl.col("gap"), pl.lit(pl.Series(like_tail & (place > start)))
    longest = gap.max().over("end")
    has_pause = longest > _PAUSE_FACTOR * np.median(sequence.gaps)
    # A capture may begin amid the preparing of a pass, well after its pause.
    is_like_head = pl.lit(pl.Series(like_head)) & (is_like_tail | ~has_pause | (_FAR_SHORTER * gap > longest))
    preferences = [
        pl.when(is_like_head).then((pl.col("end") - pl.col("place") - first).abs()),
        ~(has_pause & (2 * gap >= longest)),
        ~is_like_tail,
        (pl.col("place") < pl.col("latest")) | (pl.col("latest") == pl.col("end")),
        pl.col("place"),
    ]
    places = places.with_columns(gap=sequence.gaps[place])
    places = places.with_columns(gap.median().over("kind", pl.col("place") - pl.col("earliest")))
    return places.sort(preferences, nulls_last=True).unique("end", keep="first")["place"].sort().to_numpy()


def _without_heads(sequence: KernelSequence, cuts: Places, closes: Flags) -> Places:
    """A piece without layers, such as a further head of the model, ends the pass before it."""
    bounds = np.append(cuts, len(sequence))
    is_kept = has_body(sequence, bounds)
    # The last may be the beginning of a pass instead.
    is_kept[-1:] |= count_between(closes, bounds)[-1:] == 0
    return cuts[is_kept]


def has_body(sequence: KernelSequence, bounds: Places) -> Flags:
    """Where the model's attention has no known name, only its size tells a layer from a head, which is one product."""
    attention = sequence.has("attention")
    return count_between(attention, bounds) > 0 if attention.any() else count_between(sequence.is_heavy, bounds) > 1
