#ifndef BOARD_H
#define BOARD_H

/* Puts a marker on the profile's timeline. */
void board_mark(const char* text);

/* Runs on_deferred_work() as an exception handler. */
void board_defer(void);

/* The application supplies these. */
void main_loop(void);
void on_deferred_work(void);

#endif
