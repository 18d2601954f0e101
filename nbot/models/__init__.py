"""Language models, behind one interface: `model.Model`."""
