"""Everything that plays, behind one interface."""
