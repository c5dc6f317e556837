"""Where a moving thing will be, learned while watching it."""

from cogbot.forecast.forecaster import ALL, KINEMATIC, Forecast, Forecaster, warm_up

__all__ = ["ALL", "KINEMATIC", "Forecast", "Forecaster", "warm_up"]
