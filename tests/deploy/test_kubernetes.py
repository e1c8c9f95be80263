"""The manifests: rendered, checked against Kubernetes' schemas, and their settings run for real."""

import re

import pytest
import yaml

from tests.deploy.rehearsal import rehearse
from tests.programs import output, program
from tests.servers import wait_for

SECRET = {"api-keys": "secret", "redis-password": "c0ffee"}


def render(overlay):
    return output(program("kustomize"), "build", f"deploy/kubernetes/{overlay}")


def objects(overlay):
    return {(each["kind"], each["metadata"]["name"]): each for each in yaml.safe_load_all(render(overlay))}


def pod(found, kind="Deployment", name="slotstream"):
    return found[kind, name]["spec"]["template"]["spec"]


def resolved(container):
    """A container's environment and arguments, as the kubelet fills them in."""
    variables = {}

    def expand(text):
        return re.sub(r"\$\((\w+)\)", lambda match: variables[match[1]], text)

    for each in container["env"]:
        secret = each.get("valueFrom", {}).get("secretKeyRef")
        variables[each["name"]] = SECRET[secret["key"]] if secret else expand(each["value"])
    return variables, [expand(text) for text in container.get("args", ())]


@pytest.mark.parametrize("overlay", ["base", "gpu"])
def test_the_manifests_fit_the_kubernetes_schemas(overlay, tmp_path):
    (tmp_path / "all.yaml").write_text(render(overlay))
    report = output(program("kubernetes-validate"), "--strict", tmp_path / "all.yaml")
    assert report.count("passed for resource") == len(objects(overlay))


@pytest.mark.parametrize("overlay", ["base", "gpu"])
def test_the_objects_refer_to_each_other_and_pods_are_confined(overlay):
    found = objects(overlay)
    for kind, name, guard in (
        ("Deployment", "slotstream", "PodDisruptionBudget"),
        ("StatefulSet", "slotstream-redis", "NetworkPolicy"),
    ):
        labels = found[kind, name]["spec"]["template"]["metadata"]["labels"]
        [container] = pod(found, kind, name)["containers"]
        service, guarding = found["Service", name]["spec"], found[guard, name]["spec"]
        assert (
            service["selector"]
            == labels
            == guarding.get("selector", guarding.get("podSelector"))["matchLabels"]
        )
        assert service["ports"][0]["targetPort"] == container["ports"][0]["name"]
        assert service.get("type", "ClusterIP") == "ClusterIP"
        assert pod(found, kind, name)["securityContext"]["runAsNonRoot"]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert container["resources"]["requests"]["cpu"] and container["resources"]["limits"]["memory"]
    target = found["HorizontalPodAutoscaler", "slotstream"]["spec"]["scaleTargetRef"]
    assert "replicas" not in found[target["kind"], target["name"]]["spec"]
    # Service links would set SLOTSTREAM_PORT to a URL.
    assert pod(found)["enableServiceLinks"] is False


def test_the_gpu_overlay_asks_for_a_gpu_and_keeps_the_settings():
    [cpu], [gpu] = pod(objects("base"))["containers"], pod(objects("gpu"))["containers"]
    assert (gpu["image"], gpu["resources"]["limits"]["nvidia.com/gpu"]) == ("slotstream:cuda", 1)
    assert gpu["env"] == cpu["env"]


def test_its_settings_serve_pass_the_probes_and_drain(needs_redis, tmp_path):
    found = objects("base")
    [container] = pod(found)["containers"]
    settings, _ = resolved(container)
    _, redis_command = resolved(pod(found, "StatefulSet", "slotstream-redis")["containers"][0])
    draining = int(settings["SLOTSTREAM_DRAIN_DELAY"]) + int(settings["SLOTSTREAM_DRAIN_SECONDS"])
    assert draining < pod(found)["terminationGracePeriodSeconds"]

    with rehearse(tmp_path, redis_command, settings, "slotstream-redis", *SECRET.values()) as server:

        def passes(probe):
            return server.http.get(container[probe]["httpGet"]["path"]).is_success

        assert passes("startupProbe") and passes("livenessProbe") and passes("readinessProbe")
        server.process.terminate()
        wait_for(lambda: not passes("readinessProbe"))
        assert passes("livenessProbe") and server.turn("a", "in the north").is_success
