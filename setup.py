from glob import glob

from setuptools import Distribution, find_packages, setup


class DistributionWithData(Distribution):
    """Makes `pip install -e .` install the data files, which `ros2 launch` needs."""

    has_data = Distribution.has_data_files


setup(
    name="cogbot",
    version="0.2.0",
    description="Predictive look, follow, flee and intercept for ROS 2 camera robots",
    license="Apache-2.0",
    distclass=DistributionWithData,
    python_requires=">=3.10",
    packages=find_packages(include=["cogbot", "cogbot.*"]),
    package_data={"cogbot": ["py.typed", "nodes/*.xml", "report/live/*.*", "sim/gazebo/*.urdf"]},
    # `make test-oldest` installs exactly these bounds. Most are what Ubuntu 22.04 (Humble) has.
    install_requires=[
        "aiohttp>=3.8.1",
        "av>=14.1.0",
        "dynamixel-sdk>=4.0.3",
        "ftservo-python-sdk>=2.0.0",
        "matplotlib>=3.5.1",
        "numba>=0.55.1",
        "numpy>=1.21.5",
        # The wheels all provide `cv2` and clash, so name the one that serves the benchmarks too.
        "opencv-contrib-python-headless>=4.5.4.60",
        "pillow>=9.0.1",
        "pyserial>=3.5",
        "pyyaml>=5.3.1",
        "rosbags>=0.11.0",
        "scipy>=1.8.0",
        "tqdm>=4.57.0",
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
        "test": ["hypothesis", "playwright", "pytest>=7", "pytest-xdist", "setuptools>=64", "wheel"],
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
