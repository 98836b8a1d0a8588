import gc
import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")
# Or OpenBLAS's threads spin for a tenth of a second after each query, on the workers' cores.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
application = get_wsgi_application()
# Now and not at the first request, so that forked web processes share every view's code.
import_module(settings.ROOT_URLCONF)
# A full collection would walk all that was imported, and hold up every thread meanwhile.
gc.freeze()
