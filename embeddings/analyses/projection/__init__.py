"""Where do words lie, flattened into two or three dimensions?"""

from embeddings.analyses.projection import compute, present
from embeddings.analyses.projection.result import ProjectionParams, ProjectionResult
from embeddings.analyses.shared.analysis import Analysis

ANALYSIS = Analysis(
    name="projection",
    title="Projection",
    guide="Words flattened into a picture. Click a point for its neighbors. In 2D, drag to zoom in "
    "for more labels, or lasso a word list; in 3D, drag to turn.",
    button="Draw",
    form_at_side=True,
    params=ProjectionParams,
    result=ProjectionResult,
    compute=compute.compute,
    present=present.present,
    seconds=compute.seconds,
    finish=compute.finish,
    finish_params=("find",),
    version=2,
)
