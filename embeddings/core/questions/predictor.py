"""What an answer keeps so that it can be applied to new texts."""

import base64
import io
from typing import Annotated

import numpy as np
from pydantic import BaseModel, PlainSerializer, PlainValidator
from scipy import special


def _packed(array: np.ndarray) -> str:
    np.save(file := io.BytesIO(), array)
    return base64.b64encode(file.getvalue()).decode()


def _unpacked(value: str | np.ndarray) -> np.ndarray:
    return np.load(io.BytesIO(base64.b64decode(value))) if isinstance(value, str) else value


# An array that a stored result holds as text. A list of its numbers would be slow to read.
Packed = Annotated[np.ndarray, PlainValidator(_unpacked), PlainSerializer(_packed)]


class Prediction(BaseModel):
    # None if no word of the text has a vector.
    label: str | None
    # The chance that the label is right, and whether the text is like any that have a label. Themes
    # give neither, nor do labels that could not be tested.
    confidence: float | None = None
    fits: bool | None = None


class Predictor(BaseModel):
    """A linear classifier of texts' vectors. Several of its rows may have the same name."""

    names: list[str]
    weights: Packed
    biases: Packed
    is_calibrated: bool = False
    # A text fits no label if its cosine with every one of the centres is under the cutoff.
    centres: Packed | None = None
    cutoff: float | None = None

    def scores(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(rows @ self.weights.T + self.biases)

    def nearness(self, rows: np.ndarray) -> np.ndarray:
        assert self.centres is not None
        return np.asarray((rows @ self.centres.T).max(axis=1))

    def predict(self, rows: np.ndarray) -> list[Prediction]:
        scores = self.scores(rows)
        made = [Prediction(label=self.names[best]) for best in scores.argmax(axis=1).tolist()]
        if self.is_calibrated:
            for each, chance in zip(made, special.softmax(scores, 1).max(axis=1), strict=True):
                each.confidence = round(float(chance), 4)
        if self.cutoff is not None:
            for each, cosine in zip(made, self.nearness(rows), strict=True):
                each.fits = bool(cosine >= self.cutoff)
        is_known = np.asarray(rows.any(axis=1))
        return [
            p if known else Prediction(label=None) for p, known in zip(made, is_known, strict=True)
        ]
