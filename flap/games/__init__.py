"""Games, their files, and a league simulator."""
