package peer;

import java.io.Serializable;
import java.util.UUID;

/** Has the fields on which the codecs' variants differ. */
public class Ticket implements Serializable {
    public Long orderId;
    public String holder;
    public UUID token;
}
