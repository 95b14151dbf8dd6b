novice: novice.c
	$(CC) -O1 -o novice novice.c
