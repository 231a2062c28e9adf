"""Reading whose number it is and what it measures, from the text alone. It feeds RG, CS and CO."""
