"""Meeting a moving target with a wheeled base."""

from cogbot.behaviour.intercept.interceptor import LAWS, Guidance, Interceptor, Meeting, warm_up

__all__ = ["LAWS", "Guidance", "Interceptor", "Meeting", "warm_up"]
