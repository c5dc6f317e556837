"""Neuron models and learning rules. Unlike the rest of cogbot, spiking cells count in ms and mV."""
