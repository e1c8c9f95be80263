"""The belief recursion over whole dialogues, in tensors: the differentiable twin of the engine's update."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from slotstream.inference.belief import CLOSED, KEEP, dead_zone
from slotstream_training.batches import DONTCARE_ID, NO_LABEL, NOTHING_ID, UNSET_ID, Batch, Labels
from slotstream_training.networks.reading import Reading
from slotstream_training.networks.sources import History, kept
from slotstream_training.networks.tracker import TrackerNetwork


class Outcome(NamedTuple):
    # [N, S]: the belief in the gold value, and whether that is the likeliest.
    likelihood: Tensor
    right: Tensor
    intents: Tensor
    # Summed over the turns.
    tagging_loss: Tensor


def unroll(network: TrackerNetwork, batch: Batch, forcing: float = 0.0, *, energy: bool = True) -> Outcome:
    """`forcing` is the share of turns that start from the gold belief, and not from the network's own."""
    turns, slots = batch.turns, network.slot_vectors()
    whole = network.reader(turns, batch.words, slots)
    readings = zip(*(part.split(batch.counts) for part in whole), strict=True)
    steps = zip(*(part.split(batch.counts) for part in batch.labels), strict=True)
    strength = slots.new_ones(1) if energy else None

    def certain(ids: Tensor) -> Tensor:
        return slots.new_zeros(*ids.shape, batch.values).scatter_(-1, ids[..., None], 1.0)

    history = network.blank_history(batch.counts[0])
    belief = certain(torch.full((batch.counts[0], len(slots)), UNSET_ID, device=slots.device))
    outcomes = []
    for count, reading, step, eligible in zip(
        batch.counts, readings, steps, turns.eligible.split(batch.counts), strict=True
    ):
        labels, belief = Labels(*step), belief[:count]
        going_on = ~labels.restarts[:, None]
        history = History(
            history.turn_state[:count] * going_on, history.slot_state[:count] * going_on[..., None]
        )
        if (edited := labels.edits != NO_LABEL).any():
            belief = torch.where(edited[..., None], certain(labels.edits.clamp(min=0)), belief)

        mentions = labels.mentions[:, None].expand_as(eligible)
        held = belief.detach().gather(-1, mentions) * eligible
        summary = _summary(belief.detach(), labels, edited)
        sources, intents, history = network.step(Reading(*reading), summary, held, history, slots, strength)
        mixed = _mix(belief, sources, labels, batch.closed, mentions, copies=network.domain.copies)
        if not network.training:
            staying = kept(sources, summary, held, network.domain) >= dead_zone(eligible.amax(-1))
            mixed = torch.where(staying[..., None], belief, mixed)
        belief = mixed

        likelihood = (belief.gather(-1, labels.gold) * (labels.gold != NOTHING_ID)).sum(-1)
        right = (belief.argmax(-1, keepdim=True) == labels.gold).any(-1)
        outcomes.append((likelihood, right, intents))
        if forcing:
            forced = torch.rand(count, 1, 1, device=slots.device) < forcing
            belief = torch.where(forced, certain(labels.gold[..., 0]), belief)
    return Outcome._make([*(torch.cat(parts) for parts in zip(*outcomes, strict=True)), batch.tagging_loss])


def _summary(belief: Tensor, labels: Labels, edited: Tensor) -> Tensor:
    has_heard = labels.heard != NOTHING_ID
    strongest = belief[..., NOTHING_ID:].amax(-1)
    own = torch.stack([1 - belief[..., UNSET_ID], belief[..., DONTCARE_ID], strongest, edited], -1)
    return torch.cat([own.clamp(min=0), has_heard, belief.gather(-1, labels.heard) * has_heard], -1)


def _mix(
    belief: Tensor, sources: Tensor, labels: Labels, closed: Tensor, mentions: Tensor, *, copies: bool
) -> Tensor:
    count, slots, _ = belief.shape
    widths = [KEEP + 1, CLOSED - 1 + closed.shape[1], slots * copies, mentions.shape[-1]]
    keep, listed, copied, mentioned = torch.split(sources, widths, -1)
    fixed = closed.new_tensor([UNSET_ID, DONTCARE_ID]).expand(count, slots, 2)
    targets = torch.cat([fixed, labels.heard, closed.expand(count, -1, -1), mentions], -1)
    mixed = keep * belief + copied @ belief if copies else keep * belief
    return mixed.scatter_add(-1, targets, torch.cat([listed, mentioned], -1))


def loss(outcome: Outcome, labels: Labels, least_likelihood: float = 1e-4) -> Tensor:
    """The negative log-likelihood of the states, requests and methods, for the average turn."""
    total = outcome.tagging_loss - (outcome.likelihood + least_likelihood).log().sum()
    requestable = labels.requested.shape[1]
    requests = functional.binary_cross_entropy_with_logits(
        outcome.intents[:, :requestable],
        labels.requested.clamp(min=0),
        labels.requested >= 0,
        reduction="sum",
    )
    if (methods := outcome.intents[:, requestable:-1]).numel():
        total = total + functional.cross_entropy(
            methods, labels.methods, ignore_index=NO_LABEL, reduction="sum"
        )
    return (total + requests) / len(labels.scored)
