"""The real settings, on a throw-away data folder and never on the developer's own servers."""

import atexit
import os
import shutil
import tempfile

for name in [name for name in os.environ if name.startswith("FIRTH_")]:
    if not name.startswith("FIRTH_TEST_"):
        del os.environ[name]
os.environ.pop("DATABASE_URL", None)
os.environ.pop("REDIS_URL", None)
os.environ["FIRTH_DATA_DIR"] = tempfile.mkdtemp(prefix="firth-tests-")
atexit.register(shutil.rmtree, os.environ["FIRTH_DATA_DIR"], ignore_errors=True)

from project.settings import *  # noqa: E402, F403

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise each new test client would first list every static file.
WHITENOISE_AUTOREFRESH = True
