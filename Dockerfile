FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 FIRTH_DATA_DIR=/data
WORKDIR /app

# The CPU build of torch is gigabytes smaller. For a GPU: --build-arg TORCH_INDEX=https://pypi.org/simple
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
COPY requirements.txt .
RUN pip install --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.txt)" \
    && pip install -r requirements.txt

COPY . .
RUN pip install --no-deps . \
    && useradd --create-home firth \
    && install -d -o firth /data

USER firth
VOLUME /data
EXPOSE 8000
CMD ["firth", "serve", "--host", "0.0.0.0"]
