from embeddings.core.methods import METHODS
from embeddings.core.run import Run


def train(corpus, method, preset=None, run=None, **given):
    """The vectors and the finished run. It gets the threads it asks for, on any machine."""
    run = run or Run()
    params = METHODS[method].resolve(corpus, given, preset)
    run.threads = params.threads
    return METHODS[method].train(corpus, params, run), run
