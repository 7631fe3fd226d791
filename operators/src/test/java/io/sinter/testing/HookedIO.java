package io.sinter.testing;

import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** A store that tells a test of each request first, so that the test can count it or fail it. */
public final class HookedIO implements FileIO {
  private static final long serialVersionUID = 1L;

  /** What is asked of a file. */
  public enum Access {
    READ,
    CREATE,
    FINISH,
    DELETE
  }

  /** Runs before each request, which fails if this throws. */
  public interface Hook {
    void before(Access access, String location);

    /** The file to serve to a reader who asks for this one. */
    default String redirect(String location) {
      return location;
    }
  }

  private final FileIO io;
  private final Hook hook;

  public HookedIO(FileIO io, Hook hook) {
    this.io = io;
    this.hook = hook;
  }

  @Override
  public InputFile newInputFile(String location) {
    return new Input(io.newInputFile(hook.redirect(location)), hook);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    return new Output(io.newOutputFile(location), hook);
  }

  @Override
  public void deleteFile(String location) {
    hook.before(Access.DELETE, location);
    io.deleteFile(location);
  }

  @Override
  public Map<String, String> properties() {
    return Map.of();
  }

  private record Input(InputFile file, Hook hook) implements InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      hook.before(Access.READ, location());
      return file.newStream();
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }

  private record Output(OutputFile file, Hook hook) implements OutputFile {
    @Override
    public PositionOutputStream create() {
      hook.before(Access.CREATE, location());
      return new Stream(file.create(), this);
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      hook.before(Access.CREATE, location());
      return new Stream(file.createOrOverwrite(), this);
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public InputFile toInputFile() {
      return new Input(file.toInputFile(), hook);
    }
  }

  private static final class Stream extends PositionOutputStream {
    private final PositionOutputStream out;
    private final Output file;
    private boolean closed;

    Stream(PositionOutputStream out, Output file) {
      this.out = out;
      this.file = file;
    }

    @Override
    public long getPos() throws IOException {
      return out.getPos();
    }

    @Override
    public void write(int value) throws IOException {
      out.write(value);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      out.write(bytes, offset, length);
    }

    /** A failure here leaves the file behind, as when the reply to an upload is lost. */
    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        out.close();
        file.hook().before(Access.FINISH, file.location());
      }
    }
  }
}
