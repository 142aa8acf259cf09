# Lets bubblewrap make its namespaces and mount /proc, so that `exec` works. The adapter stays an unprivileged user
# without capabilities, but can reach more of the kernel.
services:
  tool-adapter:
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined]
