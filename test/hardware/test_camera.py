import queue
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np
import pytest

from cogbot.errors import InputError
from cogbot.files.video import VideoWriter
from cogbot.hardware.camera import Camera


def grey(level):
    return np.full((48, 64, 3), level, np.uint8)


@pytest.fixture
def stream():
    """An MJPEG server on loopback, which drops each client. The first gets dark frames, the second bright."""
    levels = [200, 50]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if not levels or "missing" in self.path:
                return self.send_error(404)
            jpeg = cv2.imencode(".jpg", grey(levels.pop()))[1].tobytes()
            self.send_response(200)
            self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
            self.end_headers()
            part = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n" % len(jpeg)
            return self.wfile.write((part + jpeg + b"\r\n") * 20)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_plays_at_its_own_pace_and_a_slow_reader_gets_only_its_newest_frame(tmp_path):
    with VideoWriter(tmp_path / "ramp.mp4", 30) as video:
        for index in range(10):
            video.write(grey(20 * index))
    camera, signals = Camera(str(tmp_path / "ramp.mp4")), queue.Queue()

    began = time.monotonic()
    camera.play(lambda: signals.put(camera.ended))
    while not signals.get(timeout=60):
        pass

    capture = camera.take()
    assert capture.image.mean() == pytest.approx(180, abs=5)
    assert capture.read_at - began >= 0.29
    assert camera.take() is None


def test_a_stream_that_drops_is_opened_again(stream):
    camera, captures = Camera(f"http://{stream}/video"), queue.Queue()
    camera.play(lambda: captures.put(camera.take()))

    assert camera.first_image.mean() == pytest.approx(50, abs=5)
    while captures.get(timeout=60).image.mean() < 100:
        pass
    camera.close()


def test_a_stream_that_is_not_there_is_named_without_its_password(stream):
    with pytest.raises(InputError, match=f"http://{stream}/missing;") as raised:
        Camera(f"http://admin:secret@{stream}/missing?token=secret")

    assert "secret" not in str(raised.value)


@pytest.mark.parametrize("source", ["987", "/dev/null", "/dev/video987", "missing.mp4"])
def test_a_camera_that_is_not_there_is_named(source):
    with pytest.raises(InputError, match=source):
        Camera(source)
