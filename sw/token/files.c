#define _GNU_SOURCE
#define _FILE_OFFSET_BITS 64
#include "files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define OPEN_FOLDERS 4

kt_path kt_path_of(const char *format, ...) {
  kt_path path;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path.text, sizeof path.text, format, arguments);
  va_end(arguments);
  return path;
}

const char *kt_setting(const char *variable) {
  const char *value = secure_getenv(variable);
  return value && *value ? value : NULL;
}

kt_status kt_make_absolute(const char *path, kt_path *absolute) {
  char here[KT_PATH_BYTES] = "";
  if (path[0] != '/' && !getcwd(here, sizeof here)) return kt_fail_file("find", path);
  *absolute = kt_path_of("%s%s%s", here, here[0] ? "/" : "", path);
  size_t length = strlen(absolute->text);
  if (length > KT_LONGEST_FOLDER) {
    return kt_fail(KYANITE_TOKEN_ERR_ARGUMENT, "the path %.100s... is too long", path);
  }
  while (length > 1 && absolute->text[length - 1] == '/') absolute->text[--length] = '\0';
  return KT_OK;
}

bool kt_is_missing(const char *path) {
  struct stat status;
  return lstat(path, &status) != 0 && errno == ENOENT;
}

static kt_status read_all(int file, const char *path, kyanite_output *bytes) {
  struct stat status;
  if (fstat(file, &status) != 0) return kt_fail_file("read", path);
  if (!S_ISREG(status.st_mode) || status.st_size > KYANITE_TOKEN_MAX_OBJECT_BYTES) {
    return kt_fail(KYANITE_TOKEN_ERR_DAMAGED, "%s is damaged: it is %s", path,
                   S_ISREG(status.st_mode) ? "too large" : "not a regular file");
  }
  if (!(bytes->data = malloc((size_t)status.st_size + 1))) return kt_fail_memory();
  for (;;) {
    const ssize_t got =
        read(file, bytes->data + bytes->length, (size_t)status.st_size - bytes->length);
    if (got == 0) return KT_OK;
    if (got > 0) bytes->length += (size_t)got;
    if (got < 0 && errno != EINTR) return kt_fail_file("read", path);
  }
}

kt_status kt_read_file(const char *path, kyanite_output *bytes) {
  *bytes = (kyanite_output){NULL, 0};
  const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  if (file < 0 && errno == ENOENT)
    return kt_fail(KYANITE_TOKEN_ERR_NO_OBJECT, "%s is missing", path);
  if (file < 0) return kt_fail_file("read", path);
  const kt_status status = read_all(file, path, bytes);
  close(file);
  if (status != KT_OK) kt_discard(bytes);
  return status;
}

static kt_path parent_of(const char *path) {
  const int length = (int)(strrchr(path, '/') - path);
  return kt_path_of("%.*s", length ? length : 1, path);
}

/* A name is on the disk only once its folder is. */
static kt_status sync_name(const char *path) {
  const kt_path parent = parent_of(path);
  const int folder = open(parent.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  const kt_status status = folder >= 0 && fsync(folder) == 0 ? KT_OK : kt_fail_file("write", path);
  if (folder >= 0) close(folder);
  return status;
}

static bool write_all(int file, kyanite_input bytes) {
  for (size_t done = 0; done < bytes.length;) {
    const ssize_t put = write(file, bytes.data + done, bytes.length - done);
    if (put < 0 && errno != EINTR) return false;
    if (put > 0) done += (size_t)put;
  }
  return fsync(file) == 0;
}

static kt_status publish(const char *path, const char *draft, kyanite_input bytes, bool replace) {
  unlink(draft); /* A crash may have left one. */
  const int file = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  const bool done =
      file >= 0 && write_all(file, bytes) &&
      (replace ? rename(draft, path) == 0 : link(draft, path) == 0 || errno == EEXIST);
  const kt_status status = done ? KT_OK : kt_fail_file("write", path);
  if (file >= 0) close(file);
  if (!done || !replace) unlink(draft);
  return done ? sync_name(path) : status;
}

kt_status kt_replace_file(const char *path, const char *draft, kyanite_input bytes) {
  return publish(path, draft, bytes, true);
}

kt_status kt_offer_file(const char *path, const char *draft, kyanite_input bytes) {
  return publish(path, draft, bytes, false);
}

kt_status kt_make_folder(const char *path) {
  kt_path prefix = kt_path_of("%s/", path);
  for (char *end = strchr(prefix.text + 1, '/'); end; end = strchr(end + 1, '/')) {
    *end = '\0';
    if (kt_is_missing(prefix.text)) {
      if (mkdir(prefix.text, 0700) != 0 && errno != EEXIST)
        return kt_fail_file("make", prefix.text);
      KT_TRY(sync_name(prefix.text));
    }
    *end = '/';
  }
  return KT_OK;
}

kt_status kt_touch_file(const char *path) {
  KT_TRY(kt_make_folder(parent_of(path).text));
  const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0 && errno != EEXIST) return kt_fail_file("write", path);
  if (file >= 0) close(file);
  return sync_name(path);
}

kt_status kt_remove_file(const char *path) {
  if (remove(path) == 0) return sync_name(path);
  return errno == ENOENT ? KT_OK : kt_fail_file("remove", path);
}

kt_status kt_each_file(const char *folder,
                       kt_status (*visit)(const char *folder, const char *name, void *context),
                       void *context) {
  DIR *listing = opendir(folder);
  if (!listing) return errno == ENOENT ? KT_OK : kt_fail_file("list", folder);
  kt_status status = KT_OK;
  while (status == KT_OK) {
    errno = 0;
    const struct dirent *entry = readdir(listing);
    if (!entry && errno) status = kt_fail_file("list", folder);
    if (!entry) break;
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) {
      status = visit(folder, entry->d_name, context);
    }
  }
  closedir(listing);
  return status;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  return remove(path);
}

kt_status kt_remove_folder(const char *path) {
  if (kt_is_missing(path)) return KT_OK;
  if (nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS) == 0) return sync_name(path);
  return kt_fail_file("remove", path);
}
