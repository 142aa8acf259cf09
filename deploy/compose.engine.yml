# Gives the adapter, and no other service, a Docker engine. The only sandbox driver is bubblewrap, so
# nothing uses it yet.
# Whoever holds the socket has the rights of the engine's user, so name an engine that runs nothing else.
services:
  tool-adapter:
    environment:
      DOCKER_HOST: unix:///run/engine/docker.sock
    group_add: ['${ENGINE_GID:?the id of the group that may use the socket}']
    volumes:
      - type: bind
        source: ${ENGINE_SOCKET:?the path of a Docker socket}
        target: /run/engine/docker.sock
