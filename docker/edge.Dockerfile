# An edge gateway, and the other commands that need no ROS. From the repository's root:
#   docker build --file docker/edge.Dockerfile --tag mocap-edge .
FROM python:3.13-slim AS build
COPY . /source
RUN /source/docker/install-edge.sh /opt/mocap

FROM python:3.13-slim
RUN useradd --create-home --uid 10001 mocap && install -d -o mocap -g mocap /secrets
COPY --from=build /opt/mocap /opt/mocap
USER 10001
WORKDIR /home/mocap
EXPOSE 3000
ENTRYPOINT ["/opt/mocap/bin/mocap"]
CMD ["edge", "--help"]
