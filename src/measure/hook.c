/* Goes into the user's file, whose includes are unknown, so it declares what it takes from libc. */
extern char *tilewright_getenv(const char *) __asm__("getenv");
extern void *tilewright_fopen(const char *, const char *) __asm__("fopen");
extern long tilewright_fwrite(const void *, long, long, void *) __asm__("fwrite");
extern int tilewright_fclose(void *) __asm__("fclose");
extern int tilewright_getpid(void) __asm__("getpid");
extern int tilewright_kill(int, int) __asm__("kill");
extern int tilewright_usleep(unsigned) __asm__("usleep");
extern void tilewright_exit(int) __asm__("_exit");

/* Reports our process and the words, and holds still for as long as the reader lives. */
static void tilewright_hold(int tilewright_reader, long *tilewright_words, long tilewright_bytes) {
  const char *tilewright_path = tilewright_getenv("TILEWRIGHT_WORDS");
  void *tilewright_file;
  if (!tilewright_path) return;
  tilewright_file = tilewright_fopen(tilewright_path, "wbx");
  if (tilewright_file) {
    tilewright_words[0] = tilewright_getpid();
    tilewright_fwrite(tilewright_words, 1, tilewright_bytes, tilewright_file);
    tilewright_fclose(tilewright_file);
  }
  while (tilewright_kill(tilewright_reader, 0) == 0) tilewright_usleep(20000);
  tilewright_exit(0);
}
