FROM python:3.12-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 FIRTH_DATA_DIR=/data
WORKDIR /app

COPY requirements.txt .
RUN pip install -r requirements.txt

COPY . .
RUN pip install --no-deps . \
    && useradd --create-home firth \
    && install -d -o firth /data

USER firth
VOLUME /data
EXPOSE 8000
CMD ["firth", "serve", "--host", "0.0.0.0"]
