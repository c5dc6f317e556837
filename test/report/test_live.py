"""The live page's server, and the page in a browser, before a stand-in for the robot."""

import http.client
import json
import math
import socket
from urllib.parse import urlsplit

import numpy as np
import pytest
from browser import chromium

from cogbot.errors import InputError
from cogbot.geometry.box import Box
from cogbot.report.live.board import Board
from cogbot.report.live.server import PageServer
from cogbot.sim.record import Shot

JSON = {"Content-Type": "application/json"}


class Robot:
    def __init__(self, port=0):
        self.board, self.calls = Board("sim"), []
        self.server = PageServer(self.board, self, port)
        self.port = urlsplit(self.server.url).port

    def select(self, stamp, box):
        return self._told("select", stamp, box)

    def reward(self, value):
        return self._told("reward", value)

    def enable(self, moving):
        return self._told("enable", moving)

    def _told(self, *call):
        self.calls.append(call)
        return f"call {len(self.calls)}"

    def show(self, stamp, size=(320, 240), error=0.01, prediction=(200.0, 100.0)):
        image = np.full((*size[::-1], 3), (200, 0, 0), np.uint8)
        shot = Shot(
            stamp, image, "tracking", Box(140, 100, 40, 40), np.full((5, 2), 150.0), np.array(prediction)
        )
        self.board.post(stamp, shot, True, error)

    def ask(self, method, path, body=None, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        connection.request(method, path, body, headers)
        reply = connection.getresponse()
        with reply:
            text = reply.read().decode()
        connection.close()
        return reply.status, text, reply.headers


@pytest.fixture
def robot():
    made = Robot()
    yield made
    made.server.close()


def test_it_listens_on_loopback_alone_and_forbids_framing(robot):
    status, _, headers = robot.ask("GET", "/")

    assert (status, urlsplit(robot.server.url).hostname) == (200, "127.0.0.1")
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "robot.example"},
        {"Host": "localhost.example:8642", "Origin": "http://localhost.example:8642"},
        {"Host": "localhost:80@robot.example"},
        {"Origin": "http://robot.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_another_host_name_or_origin_can_neither_see_nor_steer(robot, headers):
    assert robot.ask("GET", "/state/0", **headers)[0] == 403
    assert robot.ask("POST", "/resume", "{}", **JSON, **headers)[0] == 403
    assert robot.calls == []


def test_a_link_or_a_form_cannot_press_a_button(robot):
    assert robot.ask("GET", "/resume")[0] == 405
    assert robot.ask("POST", "/resume", "{}", **{"Content-Type": "text/plain"})[0] == 415
    assert robot.calls == []


def test_a_tunnel_may_bring_the_page_to_another_port(robot):
    assert robot.ask("POST", "/stop", **JSON, Host="localhost:9000", Origin="http://localhost:9000")[0] == 200
    assert robot.calls == [("enable", False)]


@pytest.mark.parametrize("x", ["NaN", "-1", "1e9", "1" * 400, '"left"', "null", "[]", "}"])
def test_a_box_that_is_not_one_is_refused(robot, x):
    assert robot.ask("POST", "/select", f'{{"stamp": 1, "y": 0, "w": 0, "h": 0, "x": {x}}}', **JSON)[0] == 400
    assert robot.calls == []


def test_a_frame_is_sent_once_and_holds_only_finite_numbers(robot):
    robot.show(5.0, error=math.nan, prediction=(math.nan, math.inf))

    frame = json.loads(robot.ask("GET", "/state/0")[1], parse_constant=pytest.fail)["frame"]

    assert (frame["stamp"], frame["error"]) == (5.0, None)
    assert json.loads(robot.ask("GET", f"/state/{frame['number']}")[1])["frame"] is None


def test_the_error_is_the_rms_of_the_last_two_seconds_and_a_rewind_clears_it(robot):
    for time, degrees in ((100.0, 50), (104.0, 1), (105.0, 7)):
        robot.show(time, error=math.radians(degrees))
    assert robot.board.state(0)["frame"]["error"] == pytest.approx(5)

    robot.show(1.0, error=math.radians(2))
    assert robot.board.state(0)["frame"]["errors"] == [[0, 2]]


def test_a_second_page_finds_another_port_unless_one_was_asked_for(robot):
    second = Robot()
    second.server.close()

    assert second.port != robot.port
    with pytest.raises(InputError, match=f"view_port:={robot.port}"):
        Robot(robot.port)


def test_a_browser_that_hangs_holds_up_no_other(robot):
    with socket.create_connection(("127.0.0.1", robot.port)) as hung:
        hung.sendall(b"GET /state/0 HTTP/1.1\r\nHost: localhost\r\n")

        assert robot.ask("POST", "/stop", **JSON)[0] == 200


def test_in_a_browser_the_picture_takes_clicks_and_drags_and_the_buttons_work(robot):
    def answered(number):
        page.locator("#reply", has_text=f"call {number}").wait_for()
        return robot.calls[number - 1]

    def at(x, y):
        area = page.locator("#camera").bounding_box()
        return area["x"] + x * area["width"], area["y"] + y * area["height"]

    with chromium(robot.server.url) as page:
        page.get_by_text("Waiting for the camera").wait_for()
        assert page.locator("#good").is_disabled()
        robot.board.mode, robot.board.takes_rewards = "<b>tracking</b>", True
        robot.show(7.0, size=(1920, 1080), error=math.radians(0.25))
        page.locator("#error", has_text="0.25°").wait_for()
        page.locator("#notice", has_text="No frame for").wait_for()
        assert page.inner_text("#mode") == "<b>tracking</b>"
        _, _, blue, _ = page.evaluate("[...camera.getContext('2d').getImageData(900, 500, 1, 1).data]")
        assert blue == pytest.approx(200, abs=5)

        page.mouse.click(*at(0.25, 0.5))
        assert answered(1) == ("select", 7.0, pytest.approx((480, 540, 0, 0), abs=4))

        page.mouse.move(*at(0.75, 0.75))
        page.mouse.down()
        robot.show(8.0)  # the user is still drawing on the earlier frame
        with page.expect_response(lambda reply: "/state/" in reply.url and reply.json()["frame"]):
            page.mouse.move(*at(0.5, 0.25))
        page.mouse.up()
        assert answered(2) == ("select", 7.0, pytest.approx((960, 270, 480, 540), abs=4))

        presses = {"good": ("reward", 1), "bad": ("reward", -1), "stop": ("enable", False)}
        for number, (button, call) in enumerate({**presses, "resume": ("enable", True)}.items(), 3):
            page.click(f"#{button}")
            assert answered(number) == call
        page.keyboard.press("Escape")
        assert answered(7) == ("enable", False)
        assert page.faults == []
