"""The uses on a plane, at each layer of the network."""

import numpy as np

from embeddings.analyses.contextual.result import NetworkLayer
from embeddings.core import limits
from embeddings.core.geometry import alignment, layouts
from embeddings.core.senses.reading import Reading
from embeddings.core.text import passages


def drawn(count: int) -> np.ndarray:
    """The numbers of the uses that shape the plane, and that the page draws."""
    return passages.spread(np.arange(count), limits.CONTEXTUAL_PASSAGES)


def of(reading: Reading, senses: np.ndarray) -> list[NetworkLayer]:
    """`senses` are those of the reading's first uses, and the others are left out."""
    from sklearn.metrics import silhouette_score

    layers, above, chosen = [], None, drawn(len(senses))
    for number in reversed(range(len(reading.layers))):
        every = reading.layer(number)[: len(senses)]
        rows, places = every[chosen], np.zeros((len(every), 2))
        own = layouts.pca(rows.astype(float), 2)[0]
        if varies := bool(own.any()):
            places = layouts.on_same_axes(rows, own, every) / np.linalg.norm(own, axis=1).max()
            # Rotate to match the layer above, so that points move smoothly from layer to layer.
            places = above = places if above is None else places @ alignment.rotation(places, above)
        parted = varies and 1 < len(np.unique(senses[chosen])) < len(chosen)
        silhouette = silhouette_score(rows, senses[chosen], metric="cosine") if parted else None
        layers.append(
            NetworkLayer(
                name=reading.layers[number],
                mean_cosine=(rows @ rows.T)[np.triu_indices(len(rows), 1)].mean().clip(-1, 1),
                silhouette=silhouette,
                points=places.round(4).tolist(),
            )
        )
    return layers[::-1]
