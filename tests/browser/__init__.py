"""Tests in Chromium. This is a package so that they can share a portal and a browser."""
