! Reports our process and the words, and holds still for as long as the reader lives.
! What it takes from libc is declared pure, as the region may stand in a pure procedure.
pure subroutine tilewright_hold(reader, words)
  use, intrinsic :: iso_c_binding
  integer(c_int), intent(in) :: reader
  integer(c_int64_t), intent(in) :: words(:)
  interface
    pure type(c_ptr) function tilewright_getenv(name) bind(C, name='getenv')
      import
      character(kind=c_char), intent(in) :: name(*)
    end function
    pure type(c_ptr) function tilewright_fopen(path, mode) bind(C, name='fopen')
      import
      type(c_ptr), value :: path
      character(kind=c_char), intent(in) :: mode(*)
    end function
    pure subroutine tilewright_fwrite(words, width, count, file) bind(C, name='fwrite')
      import
      integer(c_int64_t), intent(in) :: words(*)
      integer(c_size_t), value :: width, count
      type(c_ptr), value :: file
    end subroutine
    pure subroutine tilewright_fclose(file) bind(C, name='fclose')
      import
      type(c_ptr), value :: file
    end subroutine
    pure integer(c_int) function tilewright_getpid() bind(C, name='getpid')
      import
    end function
    pure integer(c_int) function tilewright_kill(process, signal) bind(C, name='kill')
      import
      integer(c_int), value :: process, signal
    end function
    pure subroutine tilewright_usleep(microseconds) bind(C, name='usleep')
      import
      integer(c_int), value :: microseconds
    end subroutine
    pure subroutine tilewright_exit(status) bind(C, name='_exit')
      import
      integer(c_int), value :: status
    end subroutine
  end interface
  type(c_ptr) :: path, file
  integer(c_int64_t) :: all_words(0:size(words))
  path = tilewright_getenv('TILEWRIGHT_WORDS' // c_null_char)
  if (.not. c_associated(path)) return
  file = tilewright_fopen(path, 'wbx' // c_null_char)
  if (c_associated(file)) then
    all_words(0) = tilewright_getpid()
    all_words(1:) = words
    call tilewright_fwrite(all_words, 8_c_size_t, size(all_words, kind=c_size_t), file)
    call tilewright_fclose(file)
  end if
  do while (tilewright_kill(reader, 0_c_int) == 0)
    call tilewright_usleep(20000_c_int)
  end do
  call tilewright_exit(0_c_int)
end subroutine
