"""`mocap bench soak`: a whole show under kills, a bad network and a long night."""
