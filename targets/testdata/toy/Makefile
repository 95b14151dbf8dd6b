toy: toy.c
	$(CC) -O1 -Wall -Wextra -Werror -o toy toy.c
