from glob import glob

from setuptools import Distribution, find_packages, setup


class DistributionWithData(Distribution):
    """Makes `pip install -e .` install the data files, which `ros2 launch` needs."""

    has_data = Distribution.has_data_files


setup(
    name="cogbot",
    version="0.1.0",
    description="Predictive look, follow, flee and intercept for ROS 2 camera robots",
    license="Apache-2.0",
    distclass=DistributionWithData,
    python_requires=">=3.10",
    packages=find_packages(include=["cogbot", "cogbot.*"]),
    package_data={"cogbot": ["py.typed", "nodes/*.xml", "report/live/*.*", "sim/gazebo/*.urdf"]},
    install_requires=[
        "aiohttp>=3.8",
        "av",
        "dynamixel-sdk",
        "ftservo-python-sdk",
        "matplotlib",
        "numba>=0.55",
        "numpy>=1.21",
        # The wheels all provide `cv2` and clash, so name the one that serves the benchmarks too.
        "opencv-contrib-python-headless>=4.5",
        "pyserial",
        "pyyaml",
        "rosbags>=0.11",
        "scipy",
        "tqdm",
    ],
    extras_require={
        "ros": [
            "ros-rclpy[fastrtps]",
            "ros-diagnostic-msgs",
            "ros-geometry-msgs",
            "ros-nav-msgs",
            "ros-rosgraph-msgs",
            "ros-sensor-msgs",
            "ros-std-msgs",
            "ros-std-srvs",
            "ros-trajectory-msgs",
            "ros-visualization-msgs",
        ],
        "bench": ["reservoirpy"],
        "test": ["hypothesis", "playwright", "pytest", "pytest-xdist"],
        "lint": ["import-linter", "mypy", "ruff", "types-pyserial", "types-PyYAML", "types-tqdm"],
    },
    entry_points={"console_scripts": ["cogbot=cogbot.cli:main"]},
    data_files=[
        ("lib/cogbot", ["libexec/cogbot"]),
        ("share/ament_index/resource_index/packages", ["resource/cogbot"]),
        ("share/cogbot", ["package.xml"]),
        ("share/cogbot/config", glob("config/*")),
        ("share/cogbot/launch", glob("launch/*.py")),
        ("share/cogbot/rviz", glob("rviz/*")),
        ("share/cogbot/urdf", glob("cogbot/sim/gazebo/*.urdf")),
    ],
)
