#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace warpsweep {

using Path = std::filesystem::path;

/// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

/// `what`, followed by the system's words for errno.
std::string with_errno(const std::string& what);

/// A nameless file that lives in memory.
Descriptor memory_file();

/// The name under which this process can open a descriptor again.
Path path_of(int descriptor);

/// The whole file. Throws InputError if it cannot be read or is longer than `limit`.
std::string read_file(const Path& path, std::size_t limit = SIZE_MAX);

/// A regular file's bytes, which take memory only as they are read. Throws InputError.
class MappedFile {
 public:
  explicit MappedFile(const Path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::string_view view() const { return bytes_; }

 private:
  std::string_view bytes_;
};

/// Makes the folders of a file that is to be written. It returns the target of a link, since renaming onto a
/// link would replace the link. Throws InputError.
Path writable_path(const Path& given);

/// Throws MachineError, which names `path`, unless every byte was written.
void write_all(const Descriptor& file, std::string_view bytes, const Path& path);

/// Writes beside `path` and renames on commit(), so that nobody sees half a file. Throws MachineError.
class AtomicFile {
 public:
  explicit AtomicFile(Path path);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  /// Whether that is a name which such a file has before commit().
  static bool is_temporary(const Path& path);

  void write(std::string_view bytes) { write_all(file_, bytes, path_); }
  /// Waits for the disk, so that the file survives a power cut.
  void sync();
  /// Returns the file, still open.
  Descriptor commit();

 private:
  Path path_;
  Path temporary_;
  Descriptor file_;
};

}  // namespace warpsweep
