FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 FIRTH_DATA_DIR=/data
WORKDIR /app

# A build cannot see a GPU, so an image for one needs --build-arg TORCH=cuda.
ARG TORCH=cpu
ARG FIRTH_TORCH_INDEX
COPY requirements.txt constraints.txt project/install.py ./
RUN python install.py --torch "$TORCH" && rm install.py

COPY . .
RUN pip install --no-deps . \
    && useradd --create-home firth \
    && install -d -o firth /data

USER firth
RUN firth fetch
VOLUME /data
EXPOSE 8000
CMD ["firth", "serve", "--host", "0.0.0.0", "--published-on", "0.0.0.0"]
