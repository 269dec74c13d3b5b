# docker build -t hybrid . && docker run --rm -i hybrid < examples/likes.pl
# CI does not build this image. It runs the same set-up as ./run does on any machine.
FROM python:3.13-bookworm
WORKDIR /hybrid
COPY . .
RUN ./run hybrid examples/likes.pl
ENTRYPOINT ["/hybrid/run", "hybrid"]
