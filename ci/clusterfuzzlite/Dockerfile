# Debian, because it packages LLVM and MLIR 22. ClusterFuzzLite calls `compile` in this image.
FROM debian:12
ENV SRC=/src OUT=/out
COPY . $SRC/lanecheck
WORKDIR $SRC/lanecheck
RUN ci/setup && ln -s $SRC/lanecheck/ci/clusterfuzzlite/build.sh /usr/local/bin/compile
CMD ["compile"]
