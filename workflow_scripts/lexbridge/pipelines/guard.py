"""How much of an adaptation is kept, if any: the share of the trained weights in their mixture
with the original's (Wortsman et al. 2022).

A dev set knows nothing of what a model forgets, and one that is drawn from the training documents
flatters it. So the smallest share wins that is as good as any.
"""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from lexbridge import progress
from lexbridge.corpus.prepared import seeded_hash
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.translation import Estimate, compared, straight_apostrophes, with_interval
from lexbridge.pipelines.domains import read_part
from lexbridge.pipelines.fitting import Model, best_record, write_model
from lexbridge.pipelines.recipe import Recipe
from lexbridge.settings.methods import Compute
from lexbridge.translation.checked import translate_all
from lexbridge.translation.translator import Translator, open_translator, scorer_for

_SHARES = (1, 0.7, 0.5, 0.3, 0.15)
_MOST_PAIRS, _PAIRS_OF_NEW_LANGUAGE = 1000, 100  # of the dev set are translated
_CONFIDENCE = 0.95  # that a gain is no chance
_SPARED_GAIN = 0.1  # the part of the best gain that a smaller share may give up, beyond noise


def choose_share(
    model: Model, runs: Path, text: Path, recipe: Recipe, compute: Compute
) -> dict[str, Any]:
    """The `share` for what `train` left in `runs`, and the dev scores of all that were `tried`.

    It is 0 if none beats the original.
    """
    if recipe.share:
        return {"share": recipe.share, "tried": []}
    assert model.languages
    # The original has nothing to offer in a language that it can't spell: few pairs show that.
    is_new = any(best_record(runs, recipe)["vocabulary"].get("is_new", ()))
    pairs = [row.texts for row in read_part(text, "dev", model.languages)]
    pairs.sort(key=lambda pair: seeded_hash(pair[0], recipe.data_seed))
    pairs = pairs[: _PAIRS_OF_NEW_LANGUAGE if is_new else _MOST_PAIRS]
    sources, references = zip(*pairs, strict=True)
    language, tried = model.languages[1], {}

    def translator_at(share: float) -> Translator:
        if not share:
            return model.translator(recipe.decoding, recipe.max_tokens, compute)
        with tempfile.TemporaryDirectory() as scratch:
            write_model(model, runs, share, recipe, Path(scratch))
            return open_translator(Path(scratch), threads=compute.threads, device=compute.device)

    def score(share: float) -> Estimate:
        translator = translator_at(share)
        with progress.titled(f"Translating the dev set at a share of {share:g}"):
            outputs = straight_apostrophes(one.text for one in translate_all(translator, sources))
        metric = scorer_for(translator, straight_apostrophes(references), language)
        tried[share] = metric.estimates(outputs)
        return tried[share]["bleu"] + tried[share]["chrf"]

    chosen = smallest_good_share(score, _SHARES[:1] if is_new else _SHARES)
    rows = [{"share": share} | compared(tried[0], tried[share]) for share in sorted(tried)]
    return {"share": chosen, "tried": rows, "sentences": len(pairs)}


def require_gain(choice: dict[str, Any]) -> None:
    """Stop if `choose_share` has found nothing better than the original."""
    if choice["share"]:
        return
    best = max(choice["tried"][1:], key=lambda row: row["bleu_gain"] + row["chrf_gain"])
    advice = "Give more pairs, check that they are translations, or train for longer."
    if best["bleu_gain"] + best["chrf_gain"] > 0:
        advice = (
            "That may be chance. Give more pairs or a larger --dev, or train for longer. To take "
            f"it as it is, set `translation: {{share: {best['share']:g}}}` in --config."
        )
    raise LexbridgeError(
        f"Adapting did not beat the original model on {choice['sentences']:,} dev pairs, so no "
        f"model was written. At the best share, {best['share']:g}, BLEU changed by "
        f"{with_interval(best, 'bleu_gain')} and chrF by {with_interval(best, 'chrf_gain')}. "
        + advice
    )


def smallest_good_share(score: Callable[[float], Estimate], shares: Sequence[float]) -> float:
    """Of those that beat the original beyond doubt, or else 0. `shares` descend.

    Scores rise to one peak and then fall, so the search ends with the first share that is worse.
    """
    original = score(0)
    chosen, best = 0.0, None
    for share in shares:
        gain = score(share) - original
        if gain.value > gain.margin(_CONFIDENCE):
            best = gain if not best or gain.value > best.value else best
            loss = best - gain
            if loss.value <= max(loss.error, _SPARED_GAIN * best.value):
                chosen = share
                continue
        if chosen:
            break
    return chosen
