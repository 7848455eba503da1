<?xml version="1.0" encoding="utf-8"?>
<!-- A guard whose legs and voice act on their own. Copy this file and change the names. -->
<FSM_Machine>
  <FSMtype Probabilistic="NO">CONCURRENT_STATES</FSMtype>
  <!-- The name by which the game finds this machine. -->
  <FSMId>ConcurrentGuard</FSMId>
  <!-- At most this many states are active together. -->
  <Fsm MaxConcurrent="2">
    <!-- The game is asked for events under this name, once per cycle. -->
    <Callback>Senses</Callback>
    <States>
      <!-- Every initial state that holds a credit starts active. -->
      <State Initial="YES">
        <S_Name>PATROL</S_Name>
        <!-- Given on each cycle in this state, on entering it and on leaving it. NULL is no action. -->
        <S_Action>WALK_ROUTE</S_Action>
        <S_inAction>NULL</S_inAction>
        <S_outAction>NULL</S_outAction>
        <!-- The path of a machine that runs inside this state, if any. -->
        <S_Fsm></S_Fsm>
        <!-- A state is active while it holds a credit. Each transition hands one over. -->
        <S_Credits>1</S_Credits>
      </State>
      <State Initial="NO">
        <S_Name>CHASE</S_Name>
        <S_Action>RUN_AT_ENEMY</S_Action>
        <S_inAction>DRAW_SWORD</S_inAction>
        <S_outAction>SHEATHE_SWORD</S_outAction>
        <S_Fsm></S_Fsm>
        <S_Credits>0</S_Credits>
      </State>
      <State Initial="YES">
        <S_Name>QUIET</S_Name>
        <S_Action>NULL</S_Action>
        <S_inAction>NULL</S_inAction>
        <S_outAction>NULL</S_outAction>
        <S_Fsm></S_Fsm>
        <S_Credits>1</S_Credits>
      </State>
      <State Initial="NO">
        <S_Name>WHISTLING</S_Name>
        <S_Action>WHISTLE</S_Action>
        <S_inAction>NULL</S_inAction>
        <S_outAction>NULL</S_outAction>
        <S_Fsm></S_Fsm>
        <S_Credits>0</S_Credits>
      </State>
    </States>
    <Transitions>
      <!-- A state's transitions are tried from the top of the file down. -->
      <Transition>
        <T_Name>SPOT</T_Name>
        <T_Origin>PATROL</T_Origin>
        <T_Destination>CHASE</T_Destination>
        <T_Action>SHOUT</T_Action>
        <Events>
          <!-- List as many events as should take this transition. -->
          <Event><ID>ENEMY_SEEN</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
      <Transition>
        <T_Name>LOSE</T_Name>
        <T_Origin>CHASE</T_Origin>
        <T_Destination>PATROL</T_Destination>
        <T_Action>NULL</T_Action>
        <Events>
          <Event><ID>ENEMY_LOST</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
      <Transition>
        <T_Name>START_TUNE</T_Name>
        <T_Origin>QUIET</T_Origin>
        <T_Destination>WHISTLING</T_Destination>
        <T_Action>NULL</T_Action>
        <Events>
          <Event><ID>BORED</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
      <Transition>
        <T_Name>END_TUNE</T_Name>
        <T_Origin>WHISTLING</T_Origin>
        <T_Destination>QUIET</T_Destination>
        <T_Action>NULL</T_Action>
        <Events>
          <Event><ID>ENEMY_SEEN</ID><Type>BASIC</Type></Event>
        </Events>
      </Transition>
    </Transitions>
  </Fsm>
</FSM_Machine>
