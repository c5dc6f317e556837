"""For tests that run a graph against a `cogbot.bench.live.rig.Rig`."""

from diagnostic_msgs.msg import DiagnosticArray
from std_srvs.srv import SetBool

from cogbot.bench.live.processes import Command


def finished(*words):
    """A command that has run to its end: its status, stdout and stderr."""
    with Command(*words) as command:
        return command.process.wait(400), command.stdout, command.stderr


def switch(robot, service, value):
    client = robot.create_client(SetBool, service)
    assert robot.until(client.service_is_ready)
    reply = client.call_async(SetBool.Request(data=value))
    assert robot.until(reply.done)
    return reply.result()


def publisher(robot, kind, topic, qos=1):
    """One that somebody already listens to."""
    made = robot.create_publisher(kind, topic, qos)
    assert robot.until(made.get_subscription_count)
    return made


def diagnosed(robot, words):
    """Waits for a status whose message has `words` in it, and returns it."""
    heard = robot.watch(DiagnosticArray, "/diagnostics")

    def found():
        return [status for _, array in heard for status in array.status if words in status.message]

    assert robot.until(found, 60), {status.message for _, array in heard for status in array.status}
    return found()[0]
