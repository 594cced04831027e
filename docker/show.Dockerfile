# A whole show, on ROS 2 Jazzy. From the repository's root:
#   docker build --shm-size 512m --file docker/show.Dockerfile --tag mocap .
FROM ros:jazzy AS libraries
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 mocap \
    && install -d -o mocap -g mocap /opt/mocap /secrets
USER 10001
WORKDIR /home/mocap
RUN --mount=source=docker/install.sh,target=/source/docker/install.sh \
    --mount=source=requirements,target=/source/requirements \
    /source/docker/install.sh /opt/mocap/venv --requirements /source/requirements/runtime.in
ENV PATH=/opt/mocap/venv/bin:$PATH

FROM libraries AS workspace
USER 0
RUN apt-get update \
    && apt-get install -y --no-install-recommends libopus0 nats-server npm python3-dev \
    && rm -rf /var/lib/apt/lists/*
USER 10001
COPY --chown=mocap:mocap . checkout
RUN checkout/docker/install.sh /opt/mocap/venv --requirements checkout/requirements/base.txt \
    && source /opt/ros/jazzy/setup.bash \
    && checkout/docker/build-workspace.sh /opt/mocap/install

FROM libraries
COPY --from=workspace /opt/mocap/install /opt/mocap/install
COPY docker/entrypoint.sh /opt/mocap/
EXPOSE 3000
ENTRYPOINT ["/opt/mocap/entrypoint.sh"]
CMD ["--help"]
